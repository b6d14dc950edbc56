// An int64 may size and index an array. Its upper half counts, whatever the size of a pointer.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'int64-as-index' { }

.method static void Try(int64 length, int64 index) noinlining {
  .maxstack 8
  .locals init (int32[] numbers)
  .try {
    ldarg length newarr int32 stloc numbers
    ldloc numbers ldarg index ldc.i4 42 stelem.i4
    ldloc numbers ldarg index ldelem.i4 call void [mscorlib]System.Console::WriteLine(int32)
    leave done
  } catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
    call void [mscorlib]System.Console::WriteLine(object)
    leave done
  }
done:
  ret
}

.method static void Main() {
  .entrypoint
  ldc.i8 3 ldc.i8 2 call void Try(int64, int64)
  ldc.i8 3 ldc.i8 3 call void Try(int64, int64)
  ldc.i8 3 ldc.i8 0x100000001 call void Try(int64, int64)
  ldc.i8 -1 ldc.i8 0 call void Try(int64, int64)
  ldc.i8 0x100000003 ldc.i8 0 call void Try(int64, int64)
  ret
}
