// A store to a read-only static outside its constructor is unverifiable, and allowed (ECMA-335 II.16.1.2). Code that is
// already hot sees it. Expected output from .NET without tiered compilation, and Mono with -O=-all.
.assembly extern mscorlib {}
.assembly 'read-only-statics-may-be-stored-by-cil' {}
.class public Limits {
  .field public static initonly int32 Stored
  .field public static initonly int32 Addressed
  .field public static initonly int32 Foreign
  .method static specialname rtspecialname void .cctor() {
    ldc.i4.1 stsfld int32 Limits::Stored ldc.i4.1 stsfld int32 Limits::Addressed ldc.i4.1 stsfld int32 Limits::Foreign ret
  }
}
.class public Other { .method static specialname rtspecialname void .cctor() { ldc.i4.4 stsfld int32 Limits::Foreign ret }
  .method public static void Touch() noinlining { ret } }
.class public Generic`1<T> {
  .field public static initonly int32 Shared
  .method static specialname rtspecialname void .cctor() { ldc.i4.1 stsfld int32 class Generic`1<!T>::Shared ret }
}
.method static int64 Read() noinlining {
  ldsfld int32 Limits::Stored ldc.i4.s 10 mul ldsfld int32 Limits::Addressed add ldc.i4.s 10 mul ldsfld int32 Limits::Foreign add
  ldc.i4.s 10 mul ldsfld int32 class Generic`1<string>::Shared add conv.i8 ret
}

.method static void Show(string name, native int probe) {
  .maxstack 8
  ldarg.0 ldstr ": " call string [mscorlib]System.String::Concat(string, string) call void [mscorlib]System.Console::Write(string)
  .try { ldarg.1 calli int64() call void [mscorlib]System.Console::WriteLine(int64) leave.s done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
    callvirt instance string [mscorlib]System.Reflection.MemberInfo::get_Name()
    call void [mscorlib]System.Console::WriteLine(string)
    leave.s done
  }
done:
  ret
}

.method static int64 hot() noinlining {
    .locals init (int32) again: call int64 Read() pop ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4 20000 blt.s again call int64 Read() ret
}
.method static int64 stored() noinlining {
    ldc.i4.2 stsfld int32 Limits::Stored call int64 Read() ret
}
.method static int64 through_its_address() noinlining {
    ldsflda int32 Limits::Addressed ldc.i4.3 stind.i4 call int64 Read() ret
}
.method static int64 by_another_constructor() noinlining {
    call void Other::Touch() call int64 Read() ret
}
.method static int64 of_a_generic_class() noinlining {
    ldc.i4.5 stsfld int32 class Generic`1<string>::Shared call int64 Read() ret
}

.method static void Main() {
  .entrypoint
  ldstr "hot" ldftn int64 hot() call void Show(string, native int)
  ldstr "stored" ldftn int64 stored() call void Show(string, native int)
  ldstr "through_its_address" ldftn int64 through_its_address() call void Show(string, native int)
  ldstr "by_another_constructor" ldftn int64 by_another_constructor() call void Show(string, native int)
  ldstr "of_a_generic_class" ldftn int64 of_a_generic_class() call void Show(string, native int)
  ret
}
