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
