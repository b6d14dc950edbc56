// Which method a struct has for IStep<U> is known only at run time. A default body gets a box, and so changes a copy
// (ECMA-335 III.2.1, with the .NET augments). .NET does not support this call in shared code.
.assembly extern mscorlib {}
.assembly 'constrained-call-boxes-for-a-default-body' {}
.class interface abstract ICount { .method public newslot abstract virtual instance int32 Next() {} }
.class interface abstract IStep`1<T> implements ICount {
  .method public newslot virtual instance int64 Step(!0 item, int64 by) {
    ldarg.0 callvirt instance int32 ICount::Next() conv.i8 ldarg.2 add ret
  }
}
.class sealed Steps`1<T> extends [mscorlib]System.ValueType implements class IStep`1<!0>, class IStep`1<string> {
  .field int32 count
  .method public virtual instance int32 Next() {
    ldarg.0 ldarg.0 ldfld int32 valuetype Steps`1<!0>::count ldc.i4.1 add stfld int32 valuetype Steps`1<!0>::count
    ldarg.0 ldfld int32 valuetype Steps`1<!0>::count ret
  }
  .method public virtual instance int64 Step(string item, int64 by) {
    ldarg.0 call instance int32 valuetype Steps`1<!0>::Next() conv.i8 ldarg.2 sub ret
  }
}
.method static void Show<class T, class U>() noinlining {
  .locals init (valuetype Steps`1<!!0> steps, !!1 item)
  ldloca.s steps ldloc.1 ldc.i8 10000000000
  constrained. valuetype Steps`1<!!0> callvirt instance int64 class IStep`1<!!1>::Step(!0, int64)
  call void [mscorlib]System.Console::WriteLine(int64)
  ldloca.s steps call instance int32 valuetype Steps`1<!!0>::Next() call void [mscorlib]System.Console::WriteLine(int32)
  ret
}
.method static void Main() {
  .entrypoint
  call void Show<object, object>()
  call void Show<object, string>()
  ret
}
