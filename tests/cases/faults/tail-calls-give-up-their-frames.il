// Each chain is of 200,000 calls, on a stack that holds a few thousand (ECMA-335 III.2.4). Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'tail-calls-give-up-their-frames' {}
.class public sequential sealed Big extends [mscorlib]System.ValueType {
  .field public int64 A .field public int64 B .field public int64 C .field public int64 D .field public string Text
}
.class public sequential sealed Plain extends [mscorlib]System.ValueType {
  .field public int64 A .field public int64 B .field public int64 C .field public int64 D .field public int64 E .field public int64 F
}
.class public sequential sealed Four`1<T> extends [mscorlib]System.ValueType {
  .field public !T A .field public !T B .field public !T C .field public !T D .field public int64 Sum
}
.class public sealed Step extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
  .method public virtual instance int64 Invoke(int32, valuetype Big) runtime managed {}
}
.class interface public abstract IWalker { .method public abstract virtual instance int64 Walk(int32 n, valuetype Big big) {} }
.class public Walker implements IWalker {
  .field public static class Step Open
  .field public static class Step Closed
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance int64 Walk(int32 n, valuetype Big big) {
    ldarg.0 ldarg.1 ldarg.2 ldfld int64 Big::A tail. call int64 Walker::Turn(class Walker, int32, int64) ret
  }
  .method public virtual instance int64 Generic<T>(int32 n, valuetype Big big) {
    ldarg.0 ldarg.1 ldarg.2 ldfld int64 Big::A tail. call int64 Walker::Turn(class Walker, int32, int64) ret
  }
  .method public static int64 Static(int32 n, valuetype Big big) {
    newobj instance void Walker::.ctor() ldarg.0 ldarg.1 ldfld int64 Big::A tail. call int64 Walker::Turn(class Walker, int32, int64) ret
  }
  // Takes each kind of call in turn.
  .method public static int64 Turn(class Walker walker, int32 n, int64 sum) {
    .maxstack 8
    ldarg.1 brtrue.s go ldarg.2 ret
  go:
    ldarg.1 ldc.i4.1 sub starg.s n
    ldarg.1 ldc.i4.7 rem switch (interface_, generic_, pointer_, open_, closed_, box_)
    ldarg.0 ldarg.1 ldarg.2 call valuetype Big Next(int64) tail. callvirt instance int64 Walker::Walk(int32, valuetype Big) ret
  interface_:
    ldarg.0 ldarg.1 ldarg.2 call valuetype Big Next(int64) tail. callvirt instance int64 IWalker::Walk(int32, valuetype Big) ret
  generic_:
    ldarg.0 ldarg.1 ldarg.2 call valuetype Big Next(int64) tail. callvirt instance int64 Walker::Generic<string>(int32, valuetype Big) ret
  pointer_:
    ldarg.1 ldarg.2 call valuetype Big Next(int64) ldftn int64 Walker::Static(int32, valuetype Big) conv.i
    tail. calli int64(int32, valuetype Big) ret
  open_:
    ldsfld class Step Walker::Open ldarg.1 ldarg.2 call valuetype Big Next(int64)
    tail. callvirt instance int64 Step::Invoke(int32, valuetype Big) ret
  closed_:
    ldsfld class Step Walker::Closed ldarg.1 ldarg.2 call valuetype Big Next(int64)
    tail. callvirt instance int64 Step::Invoke(int32, valuetype Big) ret
  box_:
    newobj instance void Boxed::.ctor() box Boxed ldarg.1 ldarg.2 call valuetype Big Next(int64)
    tail. callvirt instance int64 IWalker::Walk(int32, valuetype Big) ret
  }
}
.class public sealed Boxed extends [mscorlib]System.ValueType implements IWalker {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance int64 Walk(int32 n, valuetype Big big) {
    ldarg.1 ldarg.2 tail. call int64 Walker::Static(int32, valuetype Big) ret
  }
}
.method static valuetype Big Next(int64 sum) noinlining {
  .locals init (valuetype Big big)
  ldloca.s big ldarg.0 ldc.i8 1 add stfld int64 Big::A
  ldloca.s big ldc.i4.s 120 ldc.i4.3 newobj instance void string::.ctor(char, int32) stfld string Big::Text
  ldloc.0 ret
}
// The string is held only by the argument while garbage is collected.
.method static valuetype Big Make(int32 n, valuetype Plain plain) {
  ldarg.0 ldarg.1 ldfld int64 Plain::F call valuetype Big Next(int64) tail. call valuetype Big Use(int32, valuetype Big) ret
}
.method static valuetype Big Use(int32 n, valuetype Big big) {
  .locals init (valuetype Plain plain)
  ldarg.0 brtrue.s go ldarg.1 ret
go:
  ldarg.0 ldc.i4 40000 rem brtrue.s later call void [mscorlib]System.GC::Collect()
later:
  ldloca.s plain ldarg.1 ldfld int64 Big::A ldarg.1 ldfld string Big::Text call instance int32 string::get_Length() conv.i8 add
  stfld int64 Plain::F
  ldloca.s plain ldc.i8 0x55555555 stfld int64 Plain::E
  ldarg.0 ldc.i4.1 sub ldloc.0 tail. call valuetype Big Make(int32, valuetype Plain) ret
}
.method static int64 Swap(int32 n, valuetype Big a, valuetype Big b) {
  ldarg.0 brtrue.s go ldarg.1 ldfld int64 Big::A ldc.i8 10 mul ldarg.2 ldfld int64 Big::A add ret
go:
  ldarg.0 ldc.i4.1 sub ldarg.2 ldarg.1 tail. call int64 Swap(int32, valuetype Big, valuetype Big) ret
}
.method static int64 Spread<T>(int32 n, int64 sum) {
  .locals init (valuetype Four`1<!!T> four)
  ldarg.0 brtrue.s go ldarg.1 ret
go:
  ldloca.s four ldarg.1 stfld int64 valuetype Four`1<!!T>::Sum
  ldarg.0 ldloc.0 tail. call int64 Gather<!!T>(int32, valuetype Four`1<!!0>) ret
}
.method static int64 Gather<T>(int32 n, valuetype Four`1<!!T> four) {
  ldarg.0 ldc.i4.1 sub ldarg.1 ldfld int64 valuetype Four`1<!!T>::Sum ldc.i8 2 add tail. call int64 Spread<!!T>(int32, int64) ret
}
.method static int64 Few(int32 n, int64 sum) {
  .maxstack 12
  ldarg.0 ldc.i4.s 63 and ldc.i4.1 add localloc ldind.u1 pop
  ldarg.0 brtrue.s go ldarg.1 ret
go:
  ldarg.0 ldarg.1 ldc.i8 1 ldc.i8 2 ldc.i8 3 ldc.i8 4 ldc.i8 5 ldc.i8 6 ldc.i8 7 ldc.i8 8
  tail. call int64 Many(int32, int64, int64, int64, int64, int64, int64, int64, int64, int64) ret
}
.method static int64 Many(int32, int64, int64, int64, int64, int64, int64, int64, int64, int64) {
  ldarg.0 ldc.i4.1 sub ldarg.1 ldarg.s 9 add ldarg.s 6 sub tail. call int64 Few(int32, int64) ret
}
.method static int64 Read(native int p) noinlining { ldc.i4 256 localloc pop ldarg.0 ldind.i8 ret }
.method static int32 Wide(int32 n) { ldarg.0 tail. call int8 Narrow(int32) ret }
.method static int8 Narrow(int32 n) { ldc.i4 0x1ff ret }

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

.method static int64 every_kind_of_call() noinlining {
    ldnull ldftn int64 Walker::Static(int32, valuetype Big) newobj instance void Step::.ctor(object, native int) stsfld class Step Walker::Open
    newobj instance void Walker::.ctor() dup ldvirtftn instance int64 Walker::Walk(int32, valuetype Big)
    newobj instance void Step::.ctor(object, native int) stsfld class Step Walker::Closed
    newobj instance void Walker::.ctor() ldc.i4 200000 ldc.i8 0 call int64 Walker::Turn(class Walker, int32, int64) ret
}
.method static int64 other_layouts_and_a_result() noinlining {
    .locals init (valuetype Plain) ldc.i4 200000 ldloc.0 call valuetype Big Make(int32, valuetype Plain) ldfld int64 Big::A ret
}
.method static int64 swapped() noinlining {
    ldc.i4 200001 ldc.i8 0 call valuetype Big Next(int64) ldc.i8 1 call valuetype Big Next(int64)
    call int64 Swap(int32, valuetype Big, valuetype Big) ret
}
.method static int64 shared() noinlining {
    ldc.i4 200000 ldc.i8 0 call int64 Spread<string>(int32, int64) ldc.i4 200000 ldc.i8 0 call int64 Spread<int64>(int32, int64) add ret
}
.method static int64 after_localloc() noinlining {
    ldc.i4 200000 ldc.i8 0 call int64 Few(int32, int64) ret
}
.method static int64 passing_localloc() noinlining {
    .locals init (native int) ldc.i4.8 localloc stloc.0 ldloc.0 ldc.i8 42 stind.i8 ldloc.0 tail. call int64 Read(native int) ret
}
.method static int64 narrower_result() noinlining {
    ldc.i4.0 call int32 Wide(int32) conv.i8 ret
}

.method static void Rows() {
  ldstr "every_kind_of_call" ldftn int64 every_kind_of_call() call void Show(string, native int)
  ldstr "other_layouts_and_a_result" ldftn int64 other_layouts_and_a_result() call void Show(string, native int)
  ldstr "swapped" ldftn int64 swapped() call void Show(string, native int)
  ldstr "shared" ldftn int64 shared() call void Show(string, native int)
  ldstr "after_localloc" ldftn int64 after_localloc() call void Show(string, native int)
  ldstr "passing_localloc" ldftn int64 passing_localloc() call void Show(string, native int)
  ldstr "narrower_result" ldftn int64 narrower_result() call void Show(string, native int)
  ret
}

.method static void Main() {
  .entrypoint
  ldnull ldftn void Rows() newobj instance void [mscorlib]System.Threading.ThreadStart::.ctor(object, native int)
  ldc.i4 262144 newobj instance void [mscorlib]System.Threading.Thread::.ctor(class [mscorlib]System.Threading.ThreadStart, int32)
  dup call instance void [mscorlib]System.Threading.Thread::Start() call instance void [mscorlib]System.Threading.Thread::Join()
  ret
}
