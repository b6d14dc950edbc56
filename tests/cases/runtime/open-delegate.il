// A delegate with no target and one more parameter than its instance method takes `this` from the first argument.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'open-delegate' { }

.class sealed Slicer extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed { }
  .method public virtual instance string Invoke(string, int32, int32) runtime managed { }
}

.method static void Main() {
  .entrypoint
  ldnull ldftn instance string [mscorlib]System.String::Substring(int32, int32)
  newobj instance void Slicer::.ctor(object, native int)
  ldstr "reopened" ldc.i4.2 ldc.i4.4 callvirt instance string Slicer::Invoke(string, int32, int32)
  call void [mscorlib]System.Console::WriteLine(string)
  ret
}
