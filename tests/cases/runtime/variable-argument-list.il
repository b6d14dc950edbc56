// arglist walks the arguments that follow the fixed ones, whatever their types.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'variable-argument-list' { }

.method static void Show(object got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}

.class abstract sealed Variable extends [mscorlib]System.Object {
  .method public static vararg void List(string title) {
    .locals init (valuetype [mscorlib]System.ArgIterator rest)
    ldloca rest arglist
      call instance void [mscorlib]System.ArgIterator::.ctor(valuetype [mscorlib]System.RuntimeArgumentHandle)
  next:
    ldloca rest call instance int32 [mscorlib]System.ArgIterator::GetRemainingCount() brfalse done
    ldloca rest call instance typedref [mscorlib]System.ArgIterator::GetNextArg()
    call object [mscorlib]System.TypedReference::ToObject(typedref) ldarg title call void Show(object, string) br next
  done: ret
  }
}

.method static void Main() {
  .entrypoint
  .maxstack 16
  ldstr "none" call vararg void Variable::List(string)
  ldstr "five" ldc.i4 -7 ldstr "text" ldc.i8 0x100000000 ldc.r8 1.5 ldc.i4 120
  call vararg void Variable::List(string, ..., int32, string, int64, float64, char)
  ret
}
