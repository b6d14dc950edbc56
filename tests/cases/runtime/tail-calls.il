// Chains of tail calls that are far longer than any stack: each must replace its caller's frame.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'tail-calls' { }

.class sequential sealed Wide extends [mscorlib]System.ValueType {
  .field public int64 a .field public int64 b .field public int64 c .field public int64 d
  .field public int64 sum .field public object tag
}

.class interface abstract IStep { .method public abstract virtual instance int32 Step(int32, int32) { } }

.class Walker extends [mscorlib]System.Object implements IStep {
  .field public class [mscorlib]System.Func`3<int32, int32, int32> next
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret
  }
  .method public virtual instance int32 Step(int32 left, int32 count) {
    ldarg left brtrue more ldarg count ret
  more: ldarg.0 ldarg left ldc.i4.1 sub ldarg count tail. callvirt instance int32 Walker::Virtual(int32, int32) ret
  }
  .method public virtual instance int32 Virtual(int32 left, int32 count) {
    ldarg.0 ldarg left ldarg count tail. callvirt instance int32 Walker::Generic<string>(int32, int32) ret
  }
  .method public virtual instance int32 Generic<T>(int32 left, int32 count) {
    ldarg.0 ldfld class [mscorlib]System.Func`3<int32, int32, int32> Walker::next ldarg left ldarg count
    tail. callvirt instance !2 class [mscorlib]System.Func`3<int32, int32, int32>::Invoke(!0, !1) ret
  }
  .method public instance int32 Bound(int32 left, int32 count) {
    ldarg.0 ldarg left ldarg count ldc.i4.1 add tail. callvirt instance int32 IStep::Step(int32, int32) ret
  }
}

.method static int32 Few(int32 left) {
  .maxstack 16
  ldarg left brtrue more ldc.i4.0 ret
more: ldarg left ldc.i8 1 ldc.i8 2 ldc.i8 3 ldc.i8 4 ldc.i8 5 ldc.i8 6 ldc.i8 7 ldc.i8 8 ldc.r8 9.0 ldc.i4.1
  tail. call int32 Many(int32, int64, int64, int64, int64, int64, int64, int64, int64, float64, int32) ret
}
.method static int32 Many(int32, int64, int64, int64, int64, int64, int64, int64, int64, float64, int32) {
  ldarg.0 ldarg 10 sub ldftn int32 Few(int32) tail. calli int32(int32) ret
}

.method static valuetype Wide Sum(valuetype Wide wide, int32 left) {
  .maxstack 4
  ldarg left brtrue more ldarg wide ret
more: ldarga wide dup ldfld int64 Wide::sum ldarg left conv.i8 add stfld int64 Wide::sum
  ldarg wide ldarg left ldc.i4.1 sub tail. call valuetype Wide Sum(valuetype Wide, int32) ret
}

.method static void Main() {
  .entrypoint
  .locals init (class Walker walker, valuetype Wide wide)
  ldc.i4 3000000 call int32 Few(int32) call void [mscorlib]System.Console::WriteLine(int32)
  ldloc wide ldc.i4 3000000 call valuetype Wide Sum(valuetype Wide, int32) ldfld int64 Wide::sum
    call void [mscorlib]System.Console::WriteLine(int64)
  newobj instance void Walker::.ctor() stloc walker
  ldloc walker ldloc walker ldftn instance int32 Walker::Bound(int32, int32)
    newobj instance void class [mscorlib]System.Func`3<int32, int32, int32>::.ctor(object, native int)
    stfld class [mscorlib]System.Func`3<int32, int32, int32> Walker::next
  ldloc walker ldc.i4 3000000 ldc.i4.0 callvirt instance int32 IStep::Step(int32, int32)
    call void [mscorlib]System.Console::WriteLine(int32)
  ret
}
