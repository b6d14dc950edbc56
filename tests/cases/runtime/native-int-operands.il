// An int32 that meets a native int is widened with its sign, and a native int may index, size, shift and switch.
// No answer here depends on the size of a pointer.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'native-int-operands' { }

.method static void Show(int32 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int32
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}
.method static void Show(int64 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int64
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}

.method static native int Native(int32) noinlining { ldarg.0 conv.i ret }
.method static int32 Narrow(native int) noinlining { ldarg.0 ret }
.method static native int Widen(int32) noinlining { ldarg.0 ret }

.method static void Mix(native int n, int32 i) noinlining {
  ldarg n ldarg i add conv.i8 ldstr "native add int32" call void Show(int64, string)
  ldarg i ldarg n add conv.i8 ldstr "int32 add native" call void Show(int64, string)
  ldarg n ldarg i sub conv.i8 ldstr "native sub int32" call void Show(int64, string)
  ldarg i ldarg n sub conv.i8 ldstr "int32 sub native" call void Show(int64, string)
  ldarg n ldarg i mul conv.i8 ldstr "native mul int32" call void Show(int64, string)
  ldarg i ldarg n mul conv.i8 ldstr "int32 mul native" call void Show(int64, string)
  ldarg n ldarg i div conv.i8 ldstr "native div int32" call void Show(int64, string)
  ldarg i ldarg n div conv.i8 ldstr "int32 div native" call void Show(int64, string)
  ldarg n ldarg i rem conv.i8 ldstr "native rem int32" call void Show(int64, string)
  ldarg i ldarg n rem conv.i8 ldstr "int32 rem native" call void Show(int64, string)
  ldarg n ldarg i and conv.i8 ldstr "native and int32" call void Show(int64, string)
  ldarg i ldarg n and conv.i8 ldstr "int32 and native" call void Show(int64, string)
  ldarg n ldarg i or conv.i8 ldstr "native or int32" call void Show(int64, string)
  ldarg i ldarg n or conv.i8 ldstr "int32 or native" call void Show(int64, string)
  ldarg n ldarg i xor conv.i8 ldstr "native xor int32" call void Show(int64, string)
  ldarg i ldarg n xor conv.i8 ldstr "int32 xor native" call void Show(int64, string)
  ldarg n ldarg i add.ovf conv.i8 ldstr "native add.ovf int32" call void Show(int64, string)
  ldarg i ldarg n add.ovf conv.i8 ldstr "int32 add.ovf native" call void Show(int64, string)
  ldarg n ldarg i sub.ovf conv.i8 ldstr "native sub.ovf int32" call void Show(int64, string)
  ldarg i ldarg n sub.ovf conv.i8 ldstr "int32 sub.ovf native" call void Show(int64, string)
  ldarg n ldarg i mul.ovf conv.i8 ldstr "native mul.ovf int32" call void Show(int64, string)
  ldarg i ldarg n mul.ovf conv.i8 ldstr "int32 mul.ovf native" call void Show(int64, string)
  ldarg n ldarg i ceq ldstr "ceq" call void Show(int32, string)
  ldarg n ldarg i cgt ldstr "cgt" call void Show(int32, string)
  ldarg i ldarg n clt ldstr "clt" call void Show(int32, string)
  ldarg n neg conv.i8 ldstr "neg" call void Show(int64, string)
  ldarg n not conv.i8 ldstr "not" call void Show(int64, string)
  ldarg n ldc.i4.2 shl conv.i8 ldstr "shl" call void Show(int64, string)
  ldarg n ldc.i4.2 shr conv.i8 ldstr "shr" call void Show(int64, string)
  ldarg i ldc.i4.3 conv.i shl ldstr "shl by a native int" call void Show(int32, string)
  ldarg n ldarg i beq equal ldstr "beq falls through" call void [mscorlib]System.Console::WriteLine(string) ret
equal: ldstr "beq branches" call void [mscorlib]System.Console::WriteLine(string) ret
}

.method static void Main() {
  .entrypoint
  .maxstack 16
  .locals init (int32[] numbers, native int n, int32 i)
  ldc.i4 100 conv.i ldc.i4 -7 call void Mix(native int, int32)
  ldc.i4 -9 conv.i ldc.i4 -9 call void Mix(native int, int32)
  ldc.i4 -5 call native int Widen(int32) conv.i8 ldstr "ret widens" call void Show(int64, string)
  ldc.i4 -5 call int32 Narrow(native int) ldstr "an argument widens and ret narrows" call void Show(int32, string)
  ldc.i4 -6 stloc n ldloc n conv.i8 ldstr "stloc widens" call void Show(int64, string)
  ldloc n stloc i ldloc i ldstr "stloc narrows" call void Show(int32, string)
  ldc.i4.m1 call native int Native(int32) sizeof native int ldc.i4.8 mul ldc.i4.1 sub shr.un conv.i4
    ldstr "shr.un" call void Show(int32, string)
  ldc.i4.3 call native int Native(int32) newarr int32 stloc numbers
  ldloc numbers ldlen conv.i4 ldstr "newarr" call void Show(int32, string)
  ldloc numbers ldc.i4.2 call native int Native(int32) ldc.i4 42 stelem.i4
  ldloc numbers ldc.i4.2 call native int Native(int32) ldelem.i4 ldstr "ldelem" call void Show(int32, string)
  ldloc numbers ldc.i4.2 ldelema int32 ldc.i4 -8 add ldc.i4.5 stind.i4
  ldloc numbers ldc.i4.0 ldelem.i4 ldstr "a pointer plus a negative int32" call void Show(int32, string)
  ldloc numbers ldc.i4.2 ldelema int32 ldloc numbers ldc.i4.0 ldelema int32 sub conv.i4
    ldstr "a pointer minus a pointer" call void Show(int32, string)
  .try { ldloc numbers ldc.i4.m1 call native int Native(int32) ldelem.i4 pop leave checked }
  catch [mscorlib]System.IndexOutOfRangeException { pop
    ldstr "a negative native index is out of range" call void [mscorlib]System.Console::WriteLine(string)
      leave checked }
checked:
  .try { ldc.i4.m1 call native int Native(int32) ldc.i4.1 conv.i add.ovf.un pop leave done }
  catch [mscorlib]System.OverflowException { pop
    ldstr "add.ovf.un overflows at the size of a pointer" call void [mscorlib]System.Console::WriteLine(string)
      leave done }
done:
  ret
}
