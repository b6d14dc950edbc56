// Each method breaks one rule of ECMA-335 partition III. Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'invalid-cil-is-refused' {}
.class public abstract Shape {
  .field public int32 Sides
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public abstract virtual instance int64 Area() {}
}
.class public abstract Generic`1<T> { .method public specialname rtspecialname instance void .ctor() { ret } }
.class public sealed Cursor extends [mscorlib]System.ValueType {
  .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field public int32 Position
  .method public virtual instance int32 GetHashCode() { ldc.i4.1 ret }
}
.method static int64 One() noinlining { ldc.i8 1 ret }
.method static void Nothing() noinlining { ret }
.method static int64 Number(native int n) noinlining { ldc.i8 1 ret }
.method static int64 Object(object o) noinlining { ldc.i8 1 ret }
.method static int64 Pointer(int32& p) noinlining { ldc.i8 1 ret }
.method static int64 Make<T>() noinlining { newobj instance void class Generic`1<!!T>::.ctor() pop ldc.i8 1 ret }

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

.method static int64 object_passed_as_number() noinlining {
    ldstr "a" call int64 Number(native int) ret
}
.method static int64 number_passed_as_object() noinlining {
    ldc.i4.0 conv.i call int64 Object(object) ret
}
.method static int64 int32_passed_as_pointer() noinlining {
    ldc.i4.0 call int64 Pointer(int32&) ret
}
.method static int64 float_passed_as_number() noinlining {
    ldc.r8 1.0 call int64 Number(native int) ret
}
.method static int64 missing_local() noinlining {
    call int64 One() brtrue.s done ldloc.3 pop done: ldc.i8 1 ret
}
.method static int64 unknown_opcode() noinlining {
    call int64 One() brtrue.s done .emitbyte 0xa6 done: ldc.i8 1 ret
}
.method static int64 stack_deeper_than_declared() noinlining {
    .maxstack 2 .locals init (int32) ldc.i8 1 dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup
    add add add add add add add add add add add add add add add add add ret
}
.method static int64 odd_alignment() noinlining {
    .locals init (int64) ldloca.s 0 unaligned. 3 ldind.i8 ret
}
.method static int64 volatile_arithmetic() noinlining {
    ldc.i8 1 ldc.i8 1 volatile. add ret
}
.method static int64 tail_call_without_ret() noinlining {
    tail. call int64 One() ldc.i8 1 add ret
}
.method static int64 tail_call_over_a_value() noinlining {
    ldc.i4.1 tail. call int64 One() ret
}
.method static int64 tail_call_without_result() noinlining {
    ldc.i8 1 tail. call void Nothing() ret
}
.method static int64 localloc_over_a_value() noinlining {
    ldc.i8 1 ldc.i4.8 localloc pop ret
}
.method static int64 localloc_in_finally() noinlining {
    .try { leave.s done } finally { ldc.i4.8 localloc pop endfinally } done: ldc.i8 1 ret
}
.method static int64 filter_leaves_a_value() noinlining {
    .try { ldnull throw } filter { ldc.i4.1 endfilter } { pop leave.s done } done: ldc.i8 1 ret
}
.method static int64 filter_ends_early() noinlining {
    .try { ldnull throw } filter { pop call int64 One() brfalse.s no ldc.i4.1 endfilter no: ldc.i4.0 endfilter } { pop leave.s done }
    done: ldc.i8 1 ret
}
.method static int64 try_in_filter() noinlining {
    .try { ldnull throw } filter { pop .try { leave.s go } finally { endfinally } go: ldc.i4.1 endfilter } { pop leave.s done }
    done: ldc.i8 1 ret
}
.method static int64 instance_field_as_static() noinlining {
    ldsfld int32 Shape::Sides conv.i8 ret
}
.method static int64 abstract_method_called() noinlining {
    ldnull call instance int64 Shape::Area() ret
}
.method static int64 abstract_class_made() noinlining {
    newobj instance void Shape::.ctor() pop ldc.i8 1 ret
}
.method static int64 abstract_generic_class_made() noinlining {
    call int64 Make<string>() ret
}
.method static int64 ref_struct_boxed_and_dropped() noinlining {
    .locals init (valuetype Cursor) ldloc.0 box Cursor pop ldc.i8 1 ret
}
.method static int64 ref_struct_boxed_for_own_method() noinlining {
    .locals init (valuetype Cursor) ldloc.0 box Cursor callvirt instance int32 object::GetHashCode() conv.i8 ret
}
.method static int64 ref_struct_boxed_on_other_path() noinlining {
    .locals init (valuetype Cursor) call int64 One() brtrue.s done ldloc.0 box Cursor pop done: ldc.i8 1 ret
}
.method static int64 ref_struct_boxed_by_constraint() noinlining {
    .locals init (valuetype Cursor) ldloca.s 0 constrained. Cursor callvirt instance string object::ToString() pop ldc.i8 1 ret
}
.method static int64 ref_struct_array() noinlining {
    ldc.i4.1 newarr Cursor pop ldc.i8 1 ret
}

.method static void Main() {
  .entrypoint
  ldstr "object_passed_as_number" ldftn int64 object_passed_as_number() call void Show(string, native int)
  ldstr "number_passed_as_object" ldftn int64 number_passed_as_object() call void Show(string, native int)
  ldstr "int32_passed_as_pointer" ldftn int64 int32_passed_as_pointer() call void Show(string, native int)
  ldstr "float_passed_as_number" ldftn int64 float_passed_as_number() call void Show(string, native int)
  ldstr "missing_local" ldftn int64 missing_local() call void Show(string, native int)
  ldstr "unknown_opcode" ldftn int64 unknown_opcode() call void Show(string, native int)
  ldstr "stack_deeper_than_declared" ldftn int64 stack_deeper_than_declared() call void Show(string, native int)
  ldstr "odd_alignment" ldftn int64 odd_alignment() call void Show(string, native int)
  ldstr "volatile_arithmetic" ldftn int64 volatile_arithmetic() call void Show(string, native int)
  ldstr "tail_call_without_ret" ldftn int64 tail_call_without_ret() call void Show(string, native int)
  ldstr "tail_call_over_a_value" ldftn int64 tail_call_over_a_value() call void Show(string, native int)
  ldstr "tail_call_without_result" ldftn int64 tail_call_without_result() call void Show(string, native int)
  ldstr "localloc_over_a_value" ldftn int64 localloc_over_a_value() call void Show(string, native int)
  ldstr "localloc_in_finally" ldftn int64 localloc_in_finally() call void Show(string, native int)
  ldstr "filter_leaves_a_value" ldftn int64 filter_leaves_a_value() call void Show(string, native int)
  ldstr "filter_ends_early" ldftn int64 filter_ends_early() call void Show(string, native int)
  ldstr "try_in_filter" ldftn int64 try_in_filter() call void Show(string, native int)
  ldstr "instance_field_as_static" ldftn int64 instance_field_as_static() call void Show(string, native int)
  ldstr "abstract_method_called" ldftn int64 abstract_method_called() call void Show(string, native int)
  ldstr "abstract_class_made" ldftn int64 abstract_class_made() call void Show(string, native int)
  ldstr "abstract_generic_class_made" ldftn int64 abstract_generic_class_made() call void Show(string, native int)
  ldstr "ref_struct_boxed_and_dropped" ldftn int64 ref_struct_boxed_and_dropped() call void Show(string, native int)
  ldstr "ref_struct_boxed_for_own_method" ldftn int64 ref_struct_boxed_for_own_method() call void Show(string, native int)
  ldstr "ref_struct_boxed_on_other_path" ldftn int64 ref_struct_boxed_on_other_path() call void Show(string, native int)
  ldstr "ref_struct_boxed_by_constraint" ldftn int64 ref_struct_boxed_by_constraint() call void Show(string, native int)
  ldstr "ref_struct_array" ldftn int64 ref_struct_array() call void Show(string, native int)
  ret
}
