// Fields at labels may overlap, and the items of a list follow one another (ECMA-335 II.16.3). Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'labelled-data-is-one-block' {}
.data Pair = { int32(1), int32(2) }
.data Cell = int64(0)
.class Data { .field public static int32 first at Pair  .field public static int64 wide at Cell  .field public static int8 narrow at Cell }
.class Other`1<T> { .field public static int32 first at Pair }
.class Rows {
  .method public static object NextItem() { ldsflda int32 Data::first ldc.i4.4 add ldind.i4 box int32 ret }
  .method public static object Overlap() { ldc.i8 258 stsfld int64 Data::wide ldsfld int8 Data::narrow box int8 ret }
  .method public static object OtherClass() { ldc.i4.3 stsfld int32 Data::first ldc.i4.4 stsfld int32 class Other`1<string>::first ldsfld int32 Data::first box int32 ret }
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
  ldstr "NextItem" call void Show(string)
  ldstr "Overlap" call void Show(string)
  ldstr "OtherClass" call void Show(string)
  ret
}
