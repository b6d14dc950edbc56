// The examples of ECMA-335 II.10.3.4 and II.12.2.1, and the corners of their rules. Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'virtual-calls-follow-slots-and-interface-tables' {}

.class interface abstract I { .method public newslot abstract virtual instance string Foo() {} }
.class OA implements I { .method public newslot virtual instance string Foo() { ldstr "A.Foo" ret } }
.class OB extends OA { .method public newslot virtual instance string Foo1() { .override I::Foo ldstr "B.Foo1" ret } }
.class OC extends OB { .method public virtual instance string Foo1() { ldstr "C.Foo1" ret } .method public virtual instance string Foo2() { .override OA::Foo ldstr "C.Foo2" ret } }
.class OD extends OC {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public newslot virtual instance string Foo() { ldstr "D.Foo" ret }
  .method public virtual instance string Foo1() { ldstr "D.Foo1" ret }
  .method public virtual instance string Foo2() { ldstr "D.Foo2" ret }
}

.class A {}
.class B extends A {}
.class C extends B {}
.class interface abstract IExp`1<T> { .method public newslot abstract virtual instance string M() {} }
.class interface abstract IImp`1<T> implements class IExp`1<!0> {}
.class interface abstract IVar`1<-T> { .method public newslot abstract virtual instance string P(!0) {} }
.class interface abstract IVarImp implements class IVar`1<class A> {}
.class abstract S1`2<T, U> implements class IExp`1<!0> {
  .method public newslot virtual instance string MImpl() { .override method instance string class IExp`1<!0>::M() ldstr "S1.MImpl" ret }
  .method public newslot virtual instance string P(!0) { ldstr "S1.P(T)" ret }
  .method public newslot virtual instance string P(!1) { ldstr "S1.P(U)" ret }
}
.class S2 extends class S1`2<class C, class C> implements class IImp`1<class C>, class IVar`1<class C> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance string M() { ldstr "S2.M" ret }
}
.class S3 extends S2 implements class IExp`1<class C>, class IVar`1<class A> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance string M() { ldstr "S3.M" ret }
  .method public newslot virtual instance string P(class A) { ldstr "S3.P" ret }
}
.class S4`1<V> extends class S1`2<class A, class B> implements IVarImp, class IVar`1<class B>, class IImp`1<!0> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public newslot virtual instance string M() { ldstr "S4.M" ret }
}

.class abstract Gap implements I {}
.class FillsGap extends Gap { .method public specialname rtspecialname instance void .ctor() { ret } .method public newslot virtual instance string Foo() { ldstr "FillsGap" ret } }
.class HidesFiller extends FillsGap { .method public specialname rtspecialname instance void .ctor() { ret } .method public newslot virtual instance string Foo() { ldstr "HidesFiller" ret } }
.class Twice { .method public specialname rtspecialname instance void .ctor() { ret } .method public newslot virtual instance string M() { ldstr "M" ret } .method public newslot virtual instance string N() { .override Twice::M ldstr "N" ret } }
.class interface abstract IFinal { .method public final newslot virtual instance string M() { ldstr "IFinal" ret } }
.class Refines implements IFinal { .method public specialname rtspecialname instance void .ctor() { ret } .method public newslot virtual instance string M() { ldstr "Refines" ret } }

.class interface abstract IMake { .method public static virtual string Make() { ldstr "IMake" ret } }
.class interface abstract ILeft implements IMake { .method private static string Left() { .override method string IMake::Make() ldstr "ILeft" ret } }
.class interface abstract IRight implements IMake { .method private static string Right() { .override method string IMake::Make() ldstr "IRight" ret } }
.class interface abstract IAgain implements IMake { .method private static abstract virtual string Again() { .override method string IMake::Make() } }
.class Left implements ILeft {}
.class Both implements ILeft, IRight {}
.class Again implements IAgain {}

.class Rows {
  .method public static object InheritedInterfaceOverride() { newobj instance void OD::.ctor() callvirt instance string I::Foo() ret }
  .method public static object InheritedOverride() { newobj instance void OD::.ctor() callvirt instance string OA::Foo() ret }
  .method public static object OverrideOfBody() { newobj instance void OD::.ctor() callvirt instance string OB::Foo1() ret }
  .method public static object Case1() { newobj instance void S2::.ctor() callvirt instance string class IExp`1<class C>::M() ret }
  .method public static object Case2() { newobj instance void S3::.ctor() callvirt instance string class IExp`1<class C>::M() ret }
  .method public static object Case3() { newobj instance void class S4`1<class A>::.ctor() callvirt instance string class IExp`1<class A>::M() ret }
  .method public static object Case4() { newobj instance void S2::.ctor() ldnull callvirt instance string class IVar`1<class C>::P(!0) ret }
  .method public static object Case5() { newobj instance void S3::.ctor() ldnull callvirt instance string class IVar`1<class C>::P(!0) ret }
  .method public static object Case6() { newobj instance void class S4`1<class A>::.ctor() ldnull callvirt instance string class IVar`1<class C>::P(!0) ret }
  .method public static object GapOfAbstractClass() { newobj instance void HidesFiller::.ctor() callvirt instance string I::Foo() ret }
  .method public static object OwnOverride() { newobj instance void Twice::.ctor() callvirt instance string Twice::M() ret }
  .method public static object OwnOverrideCalledDirectly() { newobj instance void Twice::.ctor() call instance string Twice::M() ret }
  .method public static object FinalInInterface() { newobj instance void Refines::.ctor() callvirt instance string IFinal::M() ret }
  .method public static object StaticDefault() { constrained. Left call string IMake::Make() ret }
  .method public static object StaticAmbiguous() { constrained. Both call string IMake::Make() ret }
  .method public static object StaticWithdrawn() { constrained. Again call string IMake::Make() ret }
}
.method static void Show(string name) {
  ldarg.0 ldstr ": "
  call string [mscorlib]System.String::Concat(string, string) call void [mscorlib]System.Console::Write(string)
  .try {
    ldstr "Rows" call class [mscorlib]System.Type [mscorlib]System.Type::GetType(string) ldarg.0 callvirt instance class [mscorlib]System.Reflection.MethodInfo [mscorlib]System.Type::GetMethod(string)
    ldnull ldnull callvirt instance object [mscorlib]System.Reflection.MethodBase::Invoke(object, object[])
    call void [mscorlib]System.Console::WriteLine(object) leave.s done
  } catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Exception [mscorlib]System.Exception::GetBaseException() callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
    call void [mscorlib]System.Console::WriteLine(object) leave.s done
  }
done:
  ret
}
.method static void Main() {
  .entrypoint
  ldstr "InheritedInterfaceOverride" call void Show(string)
  ldstr "InheritedOverride" call void Show(string)
  ldstr "OverrideOfBody" call void Show(string)
  ldstr "Case1" call void Show(string)
  ldstr "Case2" call void Show(string)
  ldstr "Case3" call void Show(string)
  ldstr "Case4" call void Show(string)
  ldstr "Case5" call void Show(string)
  ldstr "Case6" call void Show(string)
  ldstr "GapOfAbstractClass" call void Show(string)
  ldstr "OwnOverride" call void Show(string)
  ldstr "OwnOverrideCalledDirectly" call void Show(string)
  ldstr "FinalInInterface" call void Show(string)
  ldstr "StaticDefault" call void Show(string)
  ldstr "StaticAmbiguous" call void Show(string)
  ldstr "StaticWithdrawn" call void Show(string)
  ret
}
