// The ways to call: calli, jmp, tail., constrained., and call on a virtual method.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'calls' { }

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

.class Base extends [mscorlib]System.Object {
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret
  }
  .method public newslot virtual instance object Name() { ldstr "base" ret }
  .method public instance object Plain() { ldstr "plain" ret }
}
.class Derived extends Base {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
  .method public virtual instance object Renamed() { .override Base::Name ldstr "derived" ret }
}
.class interface abstract ICounter { .method public abstract virtual instance void Step() { } }
.class sequential sealed Counter extends [mscorlib]System.ValueType implements ICounter {
  .field public int64 count
  .field public int64 padding
  .field public int64 more
  .method public virtual final instance void Step() {
    ldarg.0 ldarg.0 ldfld int64 Counter::count ldc.i8 1 add stfld int64 Counter::count ret
  }
}

.method static int64 Weigh(int8, float64, int64, float32) noinlining {
  ldarg.0 conv.r8 ldarg.1 mul ldarg.3 conv.r8 add conv.i8 ldarg.2 add ret
}
.method static int64 Jump(int8 a, float64 b, int64 changed, float32 d) noinlining {
  ldc.i8 5000 starg changed jmp int64 Weigh(int8, float64, int64, float32)
}
.method static valuetype Counter Stepped(valuetype Counter c) noinlining {
  ldarga c call instance void Counter::Step() ldarg c ret
}
.method static valuetype Counter TailStepped(valuetype Counter) noinlining {
  ldarg.0 tail. call valuetype Counter Stepped(valuetype Counter) ret
}
.method static int32 Gcd(int32, int32) noinlining {
  ldarg.1 brtrue more ldarg.0 ret
more: ldarg.1 ldarg.0 ldarg.1 rem ldftn int32 Gcd(int32, int32) tail. calli int32(int32, int32) ret
}
.method static object TailName(class Base) noinlining { ldarg.0 tail. callvirt instance object Base::Name() ret }

.method static void Main() {
  .entrypoint
  .maxstack 16
  .locals init (class Base b, valuetype Counter c, object boxed, int32 n)
  break
  ldc.i4 -2 ldc.r8 10.5 ldc.i8 1000 ldc.r4 3.0 ldftn int64 Weigh(int8, float64, int64, float32)
  calli int64(int8, float64, int64, float32) ldstr "calli" call void Show(int64, string)
  ldc.i4 -2 ldc.r8 10.5 ldc.i8 1000 ldc.r4 3.0 call int64 Jump(int8, float64, int64, float32)
    ldstr "jmp" call void Show(int64, string)
  ldloc c ldftn valuetype Counter TailStepped(valuetype Counter) calli valuetype Counter(valuetype Counter)
  ldfld int64 Counter::count ldstr "a struct through calli and tail." call void Show(int64, string)
  ldc.i4 1071 ldc.i4 462 call int32 Gcd(int32, int32) ldstr "tail. calli" call void Show(int32, string)
  newobj instance void Derived::.ctor() stloc b
  ldloc b call object TailName(class Base) ldstr "tail. callvirt" call void Show(object, string)
  ldloc b call instance object Base::Name() ldstr "call does not dispatch" call void Show(object, string)
  ldloc b dup ldvirtftn instance object Base::Name() calli instance object()
    ldstr "ldvirtftn does" call void Show(object, string)
  ldloca b constrained. Base callvirt instance object Base::Name()
    ldstr "constrained. on a class" call void Show(object, string)
  ldloca c constrained. Counter callvirt instance void ICounter::Step()
  ldloca c ldftn instance void Counter::Step() calli instance void()
  ldloc c ldfld int64 Counter::count
    ldstr "constrained. and calli change the struct itself" call void Show(int64, string)
  ldloca c constrained. Counter callvirt instance string [mscorlib]System.Object::ToString()
    ldstr "constrained. boxes for an inherited method" call void Show(object, string)
  ldloc c box Counter stloc boxed ldloc boxed dup ldvirtftn instance void ICounter::Step() calli instance void()
  ldloc boxed unbox Counter ldfld int64 Counter::count ldstr "ldvirtftn on a box" call void Show(int64, string)
  ldc.i4.8 stloc n ldloca n mkrefany int32 refanyval int32 ldind.i4 ldstr "refanyval" call void Show(int32, string)
  ldloca n mkrefany int32 refanytype
  call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(
    valuetype [mscorlib]System.RuntimeTypeHandle)
    ldstr "refanytype" call void Show(object, string)
  ldnull call instance object Base::Plain() ldstr "call takes a null this" call void Show(object, string)
  .try { ldnull callvirt instance object Base::Plain() pop leave done }
  catch [mscorlib]System.NullReferenceException { pop
    ldstr "callvirt does not" call void [mscorlib]System.Console::WriteLine(string) leave done }
done:
  ret
}
