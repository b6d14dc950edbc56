// A string may be stored in a managed pointer, to reach its characters.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'string-as-pointer' { }

.method static char& Characters(string text) {
  .locals init (uint8& start)
  ldarg text stloc start
  ldloc start call int32 [mscorlib]System.Runtime.CompilerServices.RuntimeHelpers::get_OffsetToStringData() add
  ret
}

.method static void Main() {
  .entrypoint
  ldstr "AB" call char& Characters(string) ldc.i4.2 add ldind.u2
  call void [mscorlib]System.Console::WriteLine(int32)
  ret
}
