// Custom modifiers, array bounds and the signatures of function pointers are part of a signature, in a reference and
// in an override (ECMA-335 II.7.1.1, II.23.2). Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'qualifiers-tell-members-apart' {}
.class Base`1<T> {
  .method public newslot virtual instance string M(int32) { ldstr "base Plain" ret }
  .method public newslot virtual instance string M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "base Optional" ret }
  .method public newslot virtual instance string M(int32 modreq([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "base Required" ret }
  .method public newslot virtual instance string M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst) modopt([mscorlib]System.Runtime.CompilerServices.IsLong)) { ldstr "base Two" ret }
  .method public newslot virtual instance string M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong) modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "base TwoReversed" ret }
  .method public newslot virtual instance string M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst)[]) { ldstr "base OnElement" ret }
  .method public newslot virtual instance string M(int32[] modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "base OnArray" ret }
  .method public newslot virtual instance string M(int32[,]) { ldstr "base Unbounded" ret }
  .method public newslot virtual instance string M(int32[0...,0...]) { ldstr "base Bounded" ret }
  .method public newslot virtual instance string M(native int) { ldstr "base NativeInteger" ret }
  .method public newslot virtual instance string M(method void *(int32)) { ldstr "base Function" ret }
  .method public newslot virtual instance string M(method void *(int8)) { ldstr "base OtherFunction" ret }
}
.class Derived extends class Base`1<string> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance string M(int32) { ldstr "derived Plain" ret }
  .method public virtual instance string M(int32 modreq([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "derived Required" ret }
  .method public virtual instance string M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong) modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "derived TwoReversed" ret }
  .method public virtual instance string M(int32[] modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) { ldstr "derived OnArray" ret }
  .method public virtual instance string M(int32[0...,0...]) { ldstr "derived Bounded" ret }
  .method public virtual instance string M(method void *(int32)) { ldstr "derived Function" ret }
  .method public virtual instance string modopt([mscorlib]System.Runtime.CompilerServices.IsConst) ToString() { ldstr "modified" ret }
}
.class Rows {
  .method public static object Plain() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32) ret }
  .method public static object Optional() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) ret }
  .method public static object Required() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32 modreq([mscorlib]System.Runtime.CompilerServices.IsConst)) ret }
  .method public static object Two() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst) modopt([mscorlib]System.Runtime.CompilerServices.IsLong)) ret }
  .method public static object TwoReversed() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong) modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) ret }
  .method public static object OnElement() { newobj instance void Derived::.ctor() ldnull callvirt instance string class Base`1<string>::M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsConst)[]) ret }
  .method public static object OnArray() { newobj instance void Derived::.ctor() ldnull callvirt instance string class Base`1<string>::M(int32[] modopt([mscorlib]System.Runtime.CompilerServices.IsConst)) ret }
  .method public static object Unbounded() { newobj instance void Derived::.ctor() ldnull callvirt instance string class Base`1<string>::M(int32[,]) ret }
  .method public static object Bounded() { newobj instance void Derived::.ctor() ldnull callvirt instance string class Base`1<string>::M(int32[0...,0...]) ret }
  .method public static object NativeInteger() { newobj instance void Derived::.ctor() ldc.i4.0 conv.i callvirt instance string class Base`1<string>::M(native int) ret }
  .method public static object Function() { newobj instance void Derived::.ctor() ldc.i4.0 conv.i callvirt instance string class Base`1<string>::M(method void *(int32)) ret }
  .method public static object OtherFunction() { newobj instance void Derived::.ctor() ldc.i4.0 conv.i callvirt instance string class Base`1<string>::M(method void *(int8)) ret }
  .method public static object Missing() { newobj instance void Derived::.ctor() ldc.i4.0 callvirt instance string class Base`1<string>::M(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong)) ret }
  .method public static object ModifiedResult() { newobj instance void Derived::.ctor() ret }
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
  ldstr "Plain" call void Show(string)
  ldstr "Optional" call void Show(string)
  ldstr "Required" call void Show(string)
  ldstr "Two" call void Show(string)
  ldstr "TwoReversed" call void Show(string)
  ldstr "OnElement" call void Show(string)
  ldstr "OnArray" call void Show(string)
  ldstr "Unbounded" call void Show(string)
  ldstr "Bounded" call void Show(string)
  ldstr "NativeInteger" call void Show(string)
  ldstr "Function" call void Show(string)
  ldstr "OtherFunction" call void Show(string)
  ldstr "Missing" call void Show(string)
  ldstr "ModifiedResult" call void Show(string)
  ret
}
