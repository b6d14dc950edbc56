// CIL that is correct but not verifiable runs, and so does what .NET takes besides (ECMA-335 III.1.5, III.1.6, III.1.8).
// Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'unverifiable-cil-runs' {}
.class public Cat {
  .field public int32 Age
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 ldc.i4.7 stfld int32 Cat::Age ret }
  .method public static int64 AgeOf(class Cat cat) noinlining { ldarg.0 ldfld int32 Cat::Age conv.i8 ret }
}
.class public Box`1<T> {
  .field public int32 Count
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 ldc.i4.3 stfld int32 class Box`1<!0>::Count ret }
}
.class public sequential sealed Halves extends [mscorlib]System.ValueType {
  .field public int32 Low .field public int32 High
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [mscorlib]System.ValueType::.ctor() ldarg.0 ldc.i4.5 stfld int32 Halves::Low ret
  }
}
.class public sequential sealed Whole extends [mscorlib]System.ValueType { .field public int64 Bits }
.class public sequential sealed Holder`1<T> extends [mscorlib]System.ValueType { .field public !T Item }
.class public sealed Cursor extends [mscorlib]System.ValueType {
  .custom instance void [mscorlib]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field public int32 Position
}
.method static int32 MinusOne() noinlining { ldc.i4.m1 ret }
.method static int64 Huge() noinlining { ldc.i8 0x100000005 ret }
.method static int64 Int32(int32 n) noinlining { ldarg.0 conv.i8 ret }
.method static int64 Int64(int64 n) noinlining { ldarg.0 ret }
.method static int64 Unsigned(native unsigned int n) noinlining { ldarg.0 conv.i8 ret }
.method static int64 IsNull(int32& p) noinlining { ldarg.0 brtrue.s no ldc.i8 1 ret no: ldc.i8 0 ret }
.method static int64 FirstByte(uint8& p) noinlining { ldarg.0 ldind.u1 conv.i8 ret }
.method static int64 Length(object o) noinlining { ldarg.0 castclass string call instance int32 string::get_Length() conv.i8 ret }
.method static int64 LengthOf(string s) noinlining { jmp int64 Length(object) }
.method static int64 Rebind(class Cat cat) noinlining { ldstr "four" starg.s cat ldarg.0 call int64 Length(object) ret }
.method static object AsObject(native int address) noinlining { ldarg.0 ret }
.method static int64 WrongClass<A, B>() noinlining {
  .locals init (class Box`1<!!A> spill)
  newobj instance void class Box`1<!!B>::.ctor() stloc.0 ldloca.s 0 ldind.ref ldfld int32 class Box`1<!!B>::Count conv.i8 ret
}
.method static int64 WrongArray<A, B>(!!B item) noinlining {
  .locals init (!!A[] spill)
  ldc.i4.1 newarr !!B stloc.0 ldloc.0 ldc.i4.0 ldarg.0 stelem !!B ldloc.0 ldc.i4.0 ldelem !!B box !!B call int64 Length(object) ret
}
.method static int64 WrongItem<A, B>(!!B item) noinlining {
  .locals init (!!A spill)
  ldarg.0 stloc.0 ldloc.0 box !!B call int64 Length(object) ret
}
.method static int64 WrongPointer<A, B>(!!B item) noinlining {
  .locals init (!!A& spill)
  ldarga.s item stloc.0 ldloc.0 ldobj !!B box !!B call int64 Length(object) ret
}
.method static int64 WrongStruct<A, B>(!!B item) noinlining {
  .locals init (valuetype Holder`1<!!B> right, valuetype Holder`1<!!A> spill)
  ldloca.s right ldarg.0 stfld !0 valuetype Holder`1<!!B>::Item ldloc.0 stloc.1
  ldloca.s spill ldfld !0 valuetype Holder`1<!!B>::Item box !!B call int64 Length(object) ret
}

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


// The integer types mix, and an int32 is sign-extended.
.method static int64 int32_as_int64() noinlining {
    call int32 MinusOne() call int64 Int64(int64) ret
}
.method static int64 int64_as_int32() noinlining {
    call int64 Huge() call int64 Int32(int32) ret
}
.method static int64 int32_as_native_unsigned() noinlining {
    call int32 MinusOne() call int64 Unsigned(native unsigned int) ret
}
.method static int64 int32_returned_as_int64() noinlining {
    call int32 MinusOne() ret
}
.method static int64 int32_stored_as_int64() noinlining {
    .locals init (unsigned int64) call int32 MinusOne() stloc.0 ldloc.0 ret
}
.method static int64 int32_and_int64() noinlining {
    call int64 Huge() call int32 MinusOne() and ret
}
.method static int64 int64_shift_count() noinlining {
    ldc.i8 1 ldc.i8 3 shl ret
}
.method static int64 int64_switch() noinlining {
    call int64 Huge() ldc.i8 5 sub switch (zero) ldc.i8 1 ret zero: ldc.i8 0 ret
}
.method static int64 float_as_condition() noinlining {
    call int32 MinusOne() conv.r8 brtrue.s yes ldc.i8 0 ret yes: ldc.i8 1 ret
}

// Addresses of one kind stand for another.
.method static int64 null_as_pointer() noinlining {
    ldnull call int64 IsNull(int32&) ret
}
.method static int64 null_equals_zero() noinlining {
    ldnull ldc.i4.0 ceq ldnull ldc.i4.0 conv.i ceq add conv.i8 ret
}
.method static int64 zero_as_object() noinlining {
    .locals init (object) ldc.i4.0 stloc.0 ldloc.0 ldnull ceq conv.i8 ret
}
.method static int64 load_through_null() noinlining {
    ldnull ldind.i4 conv.i8 ret
}
.method static int64 load_through_zero() noinlining {
    ldc.i4.0 ldind.i4 conv.i8 ret
}
.method static int64 field_of_zero() noinlining {
    ldc.i4.0 conv.i ldfld int32 Cat::Age conv.i8 ret
}
.method static int64 throw_zero() noinlining {
    ldc.i4.0 conv.i throw
}
.method static int64 object_through_native_int() noinlining {
    .locals init (string pinned, native int) ldstr "abc" stloc.0 ldloc.0 stloc.1
    ldloc.1 call object AsObject(native int) call int64 Length(object) ret
}
.method static int64 field_through_native_int() noinlining {
    .locals init (class Cat pinned) newobj instance void Cat::.ctor() stloc.0 ldloc.0 conv.i ldfld int32 Cat::Age conv.i8 ret
}
.method static int64 call_through_native_int() noinlining {
    .locals init (string pinned) ldstr "abc" stloc.0 ldloc.0 conv.i callvirt instance int32 string::get_Length() conv.i8 ret
}
.method static int64 masked_pointer_is_zero() noinlining {
    .locals init (int32) ldloca.s 0 ldc.i4.3 and brtrue.s odd ldc.i8 0 ret odd: ldc.i8 1 ret
}
.method static int64 inverted_pointer() noinlining {
    .locals init (int32) ldc.i4.s 9 stloc.0 ldloca.s 0 not not ldind.i4 conv.i8 ret
}
.method static int64 null_plus_zero_is_null() noinlining {
    .locals init (int32&) ldloc.0 call int32 MinusOne() ldc.i4.1 add add brtrue.s no ldc.i8 1 ret no: ldc.i8 0 ret
}

// Memory is read as another type.
.method static int64 struct_as_struct() noinlining {
    .locals init (valuetype Whole) newobj instance void Halves::.ctor() stloc.0 ldloc.0 ldfld int64 Whole::Bits ret
}
.method static int64 field_of_other_struct() noinlining {
    .locals init (int64) call int64 Huge() stloc.0 ldloca.s 0 ldfld int32 Halves::High conv.i8 ret
}
.method static int64 int64_as_bytes() noinlining {
    .locals init (int64) call int64 Huge() stloc.0 ldloca.s 0 call int64 FirstByte(uint8&) ret
}
.method static int64 bytes_as_int32() noinlining {
    ldc.i4.4 newarr uint8 dup ldc.i4.1 ldc.i4.1 stelem.i1 ldc.i4.0 ldelema uint8 ldind.i4 conv.i8 ret
}
.method static int64 narrow_element() noinlining {
    ldc.i4.4 newarr int32 dup ldc.i4.0 ldc.i4 0x0201 stelem.i4 ldc.i4.1 ldelem.u1 conv.i8 ret
}
.method static int64 bits_of_reference() noinlining {
    .locals init (object) ldloca.s 0 ldind.i conv.i8 ret
}
.method static int64 low_half_of_wide_read() noinlining {
    .locals init (int32) ldc.i4.5 stloc.0 ldloca.s 0 ldind.i8 conv.i4 conv.i8 ret
}
.method static int64 first_field_as_reference() noinlining {
    .locals init (valuetype Holder`1<string>) ldloca.s 0 ldstr "ab" stind.ref ldloca.s 0 ldind.ref call int64 Length(object) ret
}

// A variable holds an object of any class.
.method static int64 unrelated_local() noinlining {
    .locals init (class Cat) ldstr "abc" stloc.0 ldloc.0 call int64 Length(object) ret
}
.method static int64 unrelated_argument() noinlining {
    ldnull call int64 Rebind(class Cat) ret
}
.method static int64 unrelated_null() noinlining {
    .locals init (string) ldloc.0 call int64 Cat::AgeOf(class Cat) ret
}
.method static int64 unrelated_on_other_path() noinlining {
    call int32 MinusOne() brtrue.s cat ldstr "a" br.s both
    cat: newobj instance void Cat::.ctor() both: call int64 Cat::AgeOf(class Cat) ret
}
.method static int64 misuse_on_other_path() noinlining {
    .locals init (int64) call int32 MinusOne() brtrue.s done ldloca.s 0 ldind.ref pop done: ldc.i8 1 ret
}
.method static int64 wrong_class_argument() noinlining {
    call int64 WrongClass<string, class Cat>() ret
}
.method static int64 wrong_array_argument() noinlining {
    ldstr "a" call int64 WrongArray<class Cat, string>(!!1) ret
}
.method static int64 wrong_item_argument() noinlining {
    ldstr "ab" call int64 WrongItem<class Cat, string>(!!1) ret
}
.method static int64 wrong_pointer_argument() noinlining {
    ldstr "abc" call int64 WrongPointer<class Cat, string>(!!1) ret
}
.method static int64 wrong_struct_argument() noinlining {
    ldstr "abcd" call int64 WrongStruct<class Cat, string>(!!1) ret
}
.method static int64 jump_to_wider_parameter() noinlining {
    ldstr "ab" call int64 LengthOf(string) ret
}

// Where paths meet, the wider number decides, also if a back edge brings it.
.method static int64 float64_at_inner_loop() noinlining {
    .locals init (int32) ldc.r4 1.0 outer: nop inner: ldloc.0 ldc.i4.1 add dup stloc.0 switch (done, widen, outer) br.s done
    widen: pop ldc.r8 0.1 br.s inner done: ldc.r8 1e17 mul conv.i8 ret
}
.method static int64 float32_stays_at_loop() noinlining {
    .locals init (int32) ldc.r4 16777216.0 head: ldc.r4 1.0 add ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.4 blt.s head conv.i8 ret
}
.method static int64 int64_at_loop() noinlining {
    .locals init (bool) ldc.i4.0 head: ldloc.0 brtrue.s done pop ldc.i4.1 stloc.0 call int64 Huge() br.s head done: ret
}
.method static int64 pointer_at_loop() noinlining {
    .locals init (bool, int64) ldc.i8 8 stloc.1 ldc.i4.0 head: ldloc.0 brtrue.s done
    pop ldc.i4.1 stloc.0 ldloca.s 1 conv.i br.s head done: conv.i ldind.i8 ret
}
.method static int64 null_meets_pointer() noinlining {
    .locals init (int32) call int32 MinusOne() brtrue.s none ldloca.s 0 br.s both none: ldnull both: call int64 IsNull(int32&) ret
}

// What no path reaches is not judged.
.method static int64 missing_variables() noinlining {
    br.s real stloc.s 9 ldarg.s 9 starg.s 9 real: ldc.i8 1 ret
}
.method static int64 unknown_opcodes() noinlining {
    br.s real .emitbyte 0xa6 .emitbyte 0x24 real: ldc.i8 1 ret
}
.method static int64 junk_after_true_branch() noinlining {
    ldc.i4.1 brtrue.s real pop pop ldloc.3 real: ldc.i8 1 ret
}
.method static int64 junk_behind_false_branch() noinlining {
    ldc.i4.0 brtrue.s junk real: ldc.i8 1 ret junk: ldc.i4.0 br.s real
}

// An array of one dimension is a vector if it starts at zero.
.method static int64 row_from_zero_is_vector() noinlining {
    ldc.i4.0 ldc.i4.2 newobj instance void int32[0...]::.ctor(int32, int32) isinst int32[] ldlen conv.i8 ret
}
.method static int64 row_from_one_is_none() noinlining {
    ldc.i4.1 ldc.i4.2 newobj instance void int32[0...]::.ctor(int32, int32) isinst int32[] ldnull ceq conv.i8 ret
}
.method static int64 vector_as_row() noinlining {
    ldc.i4.2 newarr int64 dup ldc.i4.1 ldc.i8 6 stelem.i8 ldc.i4.1 call instance int64 int64[0...]::Get(int32) ret
}
.method static int64 row_element_address() noinlining {
    ldc.i4.2 newobj instance void int64[0...]::.ctor(int32) dup ldc.i4.1 ldc.i8 4
    call instance void int64[0...]::Set(int32, int64) ldc.i4.1 ldelema int64 ldind.i8 ret
}
.method static int64 row_from_five() noinlining {
    ldc.i4.5 ldc.i4.2 newobj instance void int64[0...]::.ctor(int32, int32) dup ldc.i4.6 ldc.i8 3
    call instance void int64[0...]::Set(int32, int64) ldc.i4.6 call instance int64 int64[0...]::Get(int32) ret
}
.method static int64 row_below_bound() noinlining {
    ldc.i4.5 ldc.i4.2 newobj instance void int64[0...]::.ctor(int32, int32) ldc.i4.1 call instance int64 int64[0...]::Get(int32) ret
}
.method static int64 row_beyond_bound() noinlining {
    ldc.i4.2 newobj instance void int64[0...]::.ctor(int32) ldc.i4.2 call instance int64 int64[0...]::Get(int32) ret
}

// The box of a ref struct is not made for a test or an unbox.
.method static int64 ref_struct_is_not_null() noinlining {
    .locals init (valuetype Cursor) ldloc.0 box Cursor brtrue.s yes ldc.i8 0 ret yes: ldc.i8 1 ret
}
.method static int64 ref_struct_is_unboxed() noinlining {
    .locals init (valuetype Cursor) ldloc.0 box Cursor unbox.any Cursor ldfld int32 Cursor::Position conv.i8 ret
}

.method static void Main() {
  .entrypoint
  ldstr "int32_as_int64" ldftn int64 int32_as_int64() call void Show(string, native int)
  ldstr "int64_as_int32" ldftn int64 int64_as_int32() call void Show(string, native int)
  ldstr "int32_as_native_unsigned" ldftn int64 int32_as_native_unsigned() call void Show(string, native int)
  ldstr "int32_returned_as_int64" ldftn int64 int32_returned_as_int64() call void Show(string, native int)
  ldstr "int32_stored_as_int64" ldftn int64 int32_stored_as_int64() call void Show(string, native int)
  ldstr "int32_and_int64" ldftn int64 int32_and_int64() call void Show(string, native int)
  ldstr "int64_shift_count" ldftn int64 int64_shift_count() call void Show(string, native int)
  ldstr "int64_switch" ldftn int64 int64_switch() call void Show(string, native int)
  ldstr "float_as_condition" ldftn int64 float_as_condition() call void Show(string, native int)
  ldstr "null_as_pointer" ldftn int64 null_as_pointer() call void Show(string, native int)
  ldstr "null_equals_zero" ldftn int64 null_equals_zero() call void Show(string, native int)
  ldstr "zero_as_object" ldftn int64 zero_as_object() call void Show(string, native int)
  ldstr "load_through_null" ldftn int64 load_through_null() call void Show(string, native int)
  ldstr "load_through_zero" ldftn int64 load_through_zero() call void Show(string, native int)
  ldstr "field_of_zero" ldftn int64 field_of_zero() call void Show(string, native int)
  ldstr "throw_zero" ldftn int64 throw_zero() call void Show(string, native int)
  ldstr "object_through_native_int" ldftn int64 object_through_native_int() call void Show(string, native int)
  ldstr "field_through_native_int" ldftn int64 field_through_native_int() call void Show(string, native int)
  ldstr "call_through_native_int" ldftn int64 call_through_native_int() call void Show(string, native int)
  ldstr "masked_pointer_is_zero" ldftn int64 masked_pointer_is_zero() call void Show(string, native int)
  ldstr "inverted_pointer" ldftn int64 inverted_pointer() call void Show(string, native int)
  ldstr "null_plus_zero_is_null" ldftn int64 null_plus_zero_is_null() call void Show(string, native int)
  ldstr "struct_as_struct" ldftn int64 struct_as_struct() call void Show(string, native int)
  ldstr "field_of_other_struct" ldftn int64 field_of_other_struct() call void Show(string, native int)
  ldstr "int64_as_bytes" ldftn int64 int64_as_bytes() call void Show(string, native int)
  ldstr "bytes_as_int32" ldftn int64 bytes_as_int32() call void Show(string, native int)
  ldstr "narrow_element" ldftn int64 narrow_element() call void Show(string, native int)
  ldstr "bits_of_reference" ldftn int64 bits_of_reference() call void Show(string, native int)
  ldstr "low_half_of_wide_read" ldftn int64 low_half_of_wide_read() call void Show(string, native int)
  ldstr "first_field_as_reference" ldftn int64 first_field_as_reference() call void Show(string, native int)
  ldstr "unrelated_local" ldftn int64 unrelated_local() call void Show(string, native int)
  ldstr "unrelated_argument" ldftn int64 unrelated_argument() call void Show(string, native int)
  ldstr "unrelated_null" ldftn int64 unrelated_null() call void Show(string, native int)
  ldstr "unrelated_on_other_path" ldftn int64 unrelated_on_other_path() call void Show(string, native int)
  ldstr "misuse_on_other_path" ldftn int64 misuse_on_other_path() call void Show(string, native int)
  ldstr "wrong_class_argument" ldftn int64 wrong_class_argument() call void Show(string, native int)
  ldstr "wrong_array_argument" ldftn int64 wrong_array_argument() call void Show(string, native int)
  ldstr "wrong_item_argument" ldftn int64 wrong_item_argument() call void Show(string, native int)
  ldstr "wrong_pointer_argument" ldftn int64 wrong_pointer_argument() call void Show(string, native int)
  ldstr "wrong_struct_argument" ldftn int64 wrong_struct_argument() call void Show(string, native int)
  ldstr "jump_to_wider_parameter" ldftn int64 jump_to_wider_parameter() call void Show(string, native int)
  ldstr "float64_at_inner_loop" ldftn int64 float64_at_inner_loop() call void Show(string, native int)
  ldstr "float32_stays_at_loop" ldftn int64 float32_stays_at_loop() call void Show(string, native int)
  ldstr "int64_at_loop" ldftn int64 int64_at_loop() call void Show(string, native int)
  ldstr "pointer_at_loop" ldftn int64 pointer_at_loop() call void Show(string, native int)
  ldstr "null_meets_pointer" ldftn int64 null_meets_pointer() call void Show(string, native int)
  ldstr "missing_variables" ldftn int64 missing_variables() call void Show(string, native int)
  ldstr "unknown_opcodes" ldftn int64 unknown_opcodes() call void Show(string, native int)
  ldstr "junk_after_true_branch" ldftn int64 junk_after_true_branch() call void Show(string, native int)
  ldstr "junk_behind_false_branch" ldftn int64 junk_behind_false_branch() call void Show(string, native int)
  ldstr "row_from_zero_is_vector" ldftn int64 row_from_zero_is_vector() call void Show(string, native int)
  ldstr "row_from_one_is_none" ldftn int64 row_from_one_is_none() call void Show(string, native int)
  ldstr "vector_as_row" ldftn int64 vector_as_row() call void Show(string, native int)
  ldstr "row_element_address" ldftn int64 row_element_address() call void Show(string, native int)
  ldstr "row_from_five" ldftn int64 row_from_five() call void Show(string, native int)
  ldstr "row_below_bound" ldftn int64 row_below_bound() call void Show(string, native int)
  ldstr "row_beyond_bound" ldftn int64 row_beyond_bound() call void Show(string, native int)
  ldstr "ref_struct_is_not_null" ldftn int64 ref_struct_is_not_null() call void Show(string, native int)
  ldstr "ref_struct_is_unboxed" ldftn int64 ref_struct_is_unboxed() call void Show(string, native int)
  ret
}
