// Switches, tests for zero, and values that stay on the stack across branches and loops.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'branches' { }

.method static void Show(int32 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int32
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}
.method static void Show(int64 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int64
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}
.method static void Show(object got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}

.class sequential sealed Pair extends [mscorlib]System.ValueType { .field public int32 a .field public int64 b }

.method static int32 Switch(int32) noinlining {
  ldc.i4 100 ldarg.0 switch (zero, one, zero, three) ldc.i4.m1 add ret
zero: ret
one: ldc.i4.1 add // and falls through
three: ldc.i4.3 add ret
}
.method static int32 Truth(int32, int64, object, native int) noinlining {
  ldc.i4.0 ldarg.0 brfalse.s a ldc.i4 1000 add
a: ldarg.1 brfalse b ldc.i4 100 add
b: ldarg.2 brtrue.s c br.s d
c: ldc.i4 10 add
d: ldarg.3 brtrue e br f
e: ldc.i4.1 add
f: ret
}
// The sum lives only on the stack.
.method static int64 Triangle(int32 n) noinlining {
  ldc.i8 0
again: ldarg n conv.i8 add ldarg n ldc.i4.1 sub dup starg n brtrue again
  ret
}
// Two stack values change places on each trip.
.method static int32 Fibonacci(int32 n) noinlining {
  .locals (int32 a, int32 b)
  ldc.i4.0 ldc.i4.1
again: stloc b stloc a ldloc b ldloc a ldloc b add ldarg n ldc.i4.1 sub dup starg n brtrue again
  pop ret
}
.method static object MergeReferences(int32) noinlining {
  ldarg.0 switch (text, number) ldnull br merged
text: ldstr "text" br merged
number: ldc.i4.7 box int32
merged: ret
}
.method static int32 MergeReals(bool) noinlining {
  ldarg.0 brtrue wide ldc.r4 1.5 br merged
wide: ldc.r8 2.25
merged: ldc.r8 100 mul conv.i4 ret
}
// The struct on the stack is a copy: a later store to its local does not reach it.
.method static int32 MergeStructs(bool) noinlining {
  .locals init (valuetype Pair x, valuetype Pair y)
  ldloca x ldc.i4.1 stfld int32 Pair::a ldloca y ldc.i4.2 stfld int32 Pair::a
  ldarg.0 brtrue second ldloc x br merged
second: ldloc y
merged: ldloca x initobj Pair ldloca y initobj Pair ldfld int32 Pair::a ret
}
.method static int32 MergePointers(bool) noinlining {
  .locals init (int32 x, int32 y)
  ldarg.0 brtrue second ldloca x br merged
second: ldloca y
merged: ldc.i4.5 stind.i4 ldloc x ldc.i4 10 mul ldloc y add ret
}
// A loop with two ways in.
.method static int32 Irreducible(int32 n) noinlining {
  .locals init (int32 sum)
  ldarg n ldc.i4.1 and brtrue odd
even: ldloc sum ldc.i4 100 add stloc sum
odd: ldloc sum ldc.i4.1 add stloc sum ldarg n ldc.i4.2 sub dup starg n ldc.i4.0 bgt even
  ldloc sum ret
  ldstr "unreachable" throw
}

.method static void Main() {
  .entrypoint
  .maxstack 16
  ldc.i4 -1 call int32 Switch(int32) ldstr "switch -1" call void Show(int32, string)
  ldc.i4 0 call int32 Switch(int32) ldstr "switch 0" call void Show(int32, string)
  ldc.i4 1 call int32 Switch(int32) ldstr "switch 1" call void Show(int32, string)
  ldc.i4 2 call int32 Switch(int32) ldstr "switch 2" call void Show(int32, string)
  ldc.i4 3 call int32 Switch(int32) ldstr "switch 3" call void Show(int32, string)
  ldc.i4 4 call int32 Switch(int32) ldstr "switch 4" call void Show(int32, string)
  ldc.i4 0x80000000 call int32 Switch(int32) ldstr "switch 0x80000000" call void Show(int32, string)
  ldc.i4.0 ldc.i8 0 ldnull ldc.i4.0 conv.i call int32 Truth(int32, int64, object, native int)
    ldstr "all zero" call void Show(int32, string)
  ldc.i4 256 ldc.i8 0x100000000 ldstr "" ldc.i4.m1 conv.i call int32 Truth(int32, int64, object, native int)
    ldstr "none zero" call void Show(int32, string)
  ldc.i4 100000 call int64 Triangle(int32) ldstr "triangle" call void Show(int64, string)
  ldc.i4 20 call int32 Fibonacci(int32) ldstr "fibonacci" call void Show(int32, string)
  ldc.i4.0 call object MergeReferences(int32) ldstr "references 0" call void Show(object, string)
  ldc.i4.1 call object MergeReferences(int32) ldstr "references 1" call void Show(object, string)
  ldc.i4.2 call object MergeReferences(int32) ldstr "references 2" call void Show(object, string)
  ldc.i4.0 call int32 MergeReals(bool) ldstr "reals 0" call void Show(int32, string)
  ldc.i4.1 call int32 MergeReals(bool) ldstr "reals 1" call void Show(int32, string)
  ldc.i4.0 call int32 MergeStructs(bool) ldstr "structs 0" call void Show(int32, string)
  ldc.i4.1 call int32 MergeStructs(bool) ldstr "structs 1" call void Show(int32, string)
  ldc.i4.0 call int32 MergePointers(bool) ldstr "pointers 0" call void Show(int32, string)
  ldc.i4.1 call int32 MergePointers(bool) ldstr "pointers 1" call void Show(int32, string)
  ldc.i4.5 call int32 Irreducible(int32) ldstr "irreducible 5" call void Show(int32, string)
  ldc.i4.6 call int32 Irreducible(int32) ldstr "irreducible 6" call void Show(int32, string)
  ret
}
