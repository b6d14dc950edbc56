// The types that types.rs uses. Most break one rule each.

.class interface abstract IShape { .method public abstract virtual instance void Draw() { } }
.class Plain { .method public specialname instance void .ctor() { ret } }
.class Shy { .method private specialname instance void .ctor() { ret } }
.class Circle implements IShape { .method public virtual instance void Draw() { ret } }
.class Holder`1<T> { }

.class OfClass`1<class T> {
    .field public static int32 Count
    .method public specialname instance void .ctor() { ret }
    .method public static void Run() { ret }
}
.class OfValue`1<valuetype T> { }
.class OfNew`1<.ctor T> { }
.class OfShape`1<(IShape) T> { }
.class OfOther`2<T, (!T) U> { }
.class WrongBase extends class OfClass`1<int32> { }
.class PassesOn`1<T> extends class OfShape`1<!T> { }
.class interface abstract IOfClass`1<class T> { }
.class WrongInterface implements class IOfClass`1<int32> { }
.class Circular`2<(!U) T, (!T) U> { }
.class Generic {
    .method public static void OfShape<(IShape) T>() { ret }
    .method public static void Forward<T>() { call void Generic::OfShape<!!T>() ret }
    .method public static void Name<T>() { ldtoken class OfShape`1<!!T> pop ret }
}

.class VariantClass`1<+T> { }
.class interface abstract ISource`1<+T> { .method public abstract virtual instance !T Get() { } }
.class interface abstract ISink`1<-T> { .method public abstract virtual instance void Put(!T) { } }
.class interface abstract ITakes`1<+T> { .method public abstract virtual instance void Put(!T) { } }
.class interface abstract IGives`1<-T> { .method public abstract virtual instance !T[] Get() { } }
.class interface abstract IByRef`1<+T> { .method public abstract virtual instance !T& Get() { } }
.class interface abstract IInvariant`1<+T> { .method public abstract virtual instance class Holder`1<!T> Get() { } }
.class interface abstract IBound`1<+T> { .method public abstract virtual instance void Put<(!T) U>() { } }
.class interface abstract IFlipped`1<+T> implements class ISink`1<!T> { }
.class interface abstract ITwice`1<+T> { .method public abstract virtual instance void Feed(class ISink`1<!T>) { } }
.class abstract Taker implements class ITakes`1<string> { }

.class FromParameter`1<T> extends !T { }
.class FromInterface extends IShape { }
.class FromSealed extends [mscorlib]System.String { }
.class FromArray extends [mscorlib]System.Array { }
.class ImplementsClass implements Plain { }
// The assembler refuses a cycle that it can see, so these go by way of a reference to their own module.
.module extern Own
.class Hen`1<T> extends class [.module Own]Egg`1<!T> { }
.class Egg`1<T> extends class Hen`1<!T> { }
.class interface abstract IHen`1<T> implements class [.module Own]IEgg`1<!T> { }
.class interface abstract IEgg`1<T> implements class IHen`1<!T> { }
.class Grows`1<T> extends class Holder`1<class [.module Own]Grows`1<class [.module Own]Grows`1<!T>>> { }
.class interface abstract IGrows`1<T> implements class ISink`1<class [.module Own]IGrows`1<!T[]>> { }
.class Ping`1<T> extends class Holder`1<class [.module Own]Pong`1<!T>> { }
.class Pong`1<T> extends class Holder`1<class Ping`1<!T[]>> { }
.class Left`1<T> extends class Holder`1<class [.module Own]Right`1<!T>> { }
.class Right`1<T> extends class Holder`1<class Left`1<!T>> { }

.class abstract Base { .method public abstract virtual instance void Run() { } }
.class Lazy extends Base { .method public specialname instance void .ctor() { ret } }
.class Blank implements IShape { .method public specialname instance void .ctor() { ret } }
.class abstract Counter { .method public abstract virtual instance int32 Count() { } }
.class Miscounts extends Counter {
    .method public specialname instance void .ctor() { ret }
    .method public virtual instance string Other(string) { .override method instance int32 Counter::Count() ldarg.1 ret }
}
.class Initializer { .method static specialname rtspecialname void .cctor(string) { ret } }

.class explicit sealed Union extends [mscorlib]System.ValueType { .field [0] object Reference .field [0] int32 Number }
.class explicit Askew { .field [1] object Reference .method public static void Run() { ret } }
.class explicit sealed Aliases extends [mscorlib]System.ValueType { .field [0] object First .field [0] string Second }
.class sealed Itself extends [mscorlib]System.ValueType { .field valuetype Itself Inner }
.class sealed Nests`1<T> extends [mscorlib]System.ValueType { .field valuetype Nests`1<valuetype Nests`1<!T>> Inner }
.class sealed Shared extends [mscorlib]System.ValueType { .field static valuetype Shared Default }
.class sealed Wide extends [mscorlib]System.Enum { .field int8 First .field int64 Second }

.class Speaks { .method public newslot virtual instance string Speak() { ldnull ret } }
.class Seals extends Speaks { .method public final virtual instance string Speak() { ldnull ret } }
.class Unseals extends Seals { .method public virtual instance string Speak() { ldnull ret } }
.class GoesAround extends Seals { .method public newslot virtual instance string Other() { .override Speaks::Speak ldnull ret } }
.class Narrows extends Speaks { .method family virtual instance string Speak() { ldnull ret } }
.class NarrowsExplicitly extends Speaks { .method private virtual instance string Other() { .override Speaks::Speak ldnull ret } }
.class Strict { .method private strict newslot virtual instance void Run() { ret } }
.class Intrudes extends Strict { .method public virtual instance void Run() { ret } }
.class TwoBodies extends Speaks {
    .method public newslot virtual instance string First() { .override Speaks::Speak ldnull ret }
    .method public newslot virtual instance string Second() { .override Speaks::Speak ldnull ret }
}
.class PlainBody extends Speaks { .method public instance string Other() { .override Speaks::Speak ldnull ret } }
.class Stranger { .method public newslot virtual instance void Other() { .override IShape::Draw ret } }
.class interface abstract IOpenBody implements IShape { .method public newslot virtual instance void Other() { .override IShape::Draw ret } }
.class Gives { .method public newslot virtual instance object Get() { ldnull ret } }
.class GivesText extends Gives { .method public newslot virtual instance string Get() { .override method instance object Gives::Get() ldnull ret } }
.class GivesNumber extends Gives { .method public newslot virtual instance int32 Get() { .override method instance object Gives::Get() ldc.i4.0 ret } }
.class GivesLess extends GivesText { .method public newslot virtual instance object Other() { .override method instance object Gives::Get() ldnull ret } }
.class SourceOfText implements class ISource`1<object> {
    .method public newslot virtual instance string Get() { .override method instance !0 class ISource`1<object>::Get() ldnull ret }
}
.class interface abstract IKeeps { .method public newslot abstract virtual instance void Keep<valuetype T>() { } }
.class KeepsMore implements IKeeps { .method public virtual instance void Keep<.ctor T>() { ret } }
.class KeepsLess implements IKeeps { .method public virtual instance void Keep<valuetype (IShape) T>() { ret } }
.class KeepsOthers implements IKeeps { .method public virtual instance void Other<class T>() { .override method instance void IKeeps::Keep<[1]>() ret } }

.class DropsConstraint`1<T> extends class OfClass`1<!T> { }
.class ValueByBound`2<valuetype T, (!T) U> extends class OfValue`1<!U> { }
.class sealed ValueOfClass`1<class T> extends [mscorlib]System.ValueType { }
.class WrongField { .field valuetype ValueOfClass`1<int32> Value }
.class interface abstract IStatic { .method public static abstract virtual void Run() { } }
.class OfStatic`1<(IStatic) T> { }

.class sealed OnStack extends [mscorlib]System.ValueType { .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00) .field int32& Target }
.class explicit sealed OverPointer extends [mscorlib]System.ValueType {
    .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
    .field [0] int32& Target .field [0] int32 Number
}
.class KeepsPointer { .field int32& Target }
.class KeepsStackValue { .field static valuetype OnStack Value }
.class sequential sealed OddPacking extends [mscorlib]System.ValueType { .pack 3 .field int32 Number }
.class explicit BelowAuto extends Plain { }
.class sealed EnumWithMethod extends [mscorlib]System.Enum { .field int32 value__ .method static void Run() { ret } }
.class OpenDelegate extends [mscorlib]System.MulticastDelegate { .method public virtual instance void Invoke() runtime { } }
.class interface abstract IConstructed { .method public specialname instance void .ctor() { ret } }
.class StaticVirtual { .method public static virtual void Run() { ret } }
.class sealed Locks extends [mscorlib]System.ValueType { .method public instance void Run() synchronized { ret } }
.class GenericVarArg`1<T> { .method public static vararg void Run() { ret } }
.class LeftToRuntime { .method public static void Run() runtime { } }
