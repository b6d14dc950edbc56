"""What each opcode of the sharing table must do. generate.py puts each rule in every kind of method."""

from model import (
    ALL,
    APPLE,
    ARGUMENT,
    BASKET,
    CLASSES,
    GENERIC,
    OTHERS,
    PEAR,
    REFERENCES,
    STRING,
    STRUCTS,
    VALUES,
    Answer,
    Rule,
    Type,
)

SYSTEM = "[mscorlib]System"
TYPE_OF = f"call object Driver::TypeOf(valuetype {SYSTEM}.RuntimeTypeHandle)"
FUNC = f"class {SYSTEM}.Func`1<object>"
INVOKE = f"newobj instance void {FUNC}::.ctor(object, native int) callvirt instance !0 {FUNC}::Invoke()"
LOAD_SAMPLE = "$ARG unbox.any $X"

NULL_REFERENCE = "throws NullReferenceException"
INVALID_CAST = "throws InvalidCastException"

NULLABLE = Type(f"valuetype {SYSTEM}.Nullable`1<int32>", "Nullable<Int32>", is_value=True)
APPLES = Type("class Apple[]", "Apple[]")
FRUIT = Type("class Fruit", "Fruit")
SUPERTYPES_OF_APPLE = (FRUIT, Type("object", "Object"), Type("class ITagged", "ITagged"))
SUPERTYPES_OF_APPLES = (
    Type("class Fruit[]", "Fruit[]"),
    Type("object[]", "Object[]"),
    Type(f"class {SYSTEM}.Collections.Generic.IEnumerable`1<class Fruit>", "IEnumerable<Fruit>"),
)
ROTTEN = tuple(Type(f"class Rotten`1<{t.il}>", f"Rotten<{t.name}>") for t in REFERENCES)

CCTOR = ".method static specialname rtspecialname void .cctor()"
FAILING_CCTOR = f"{CCTOR} {{ ldtoken !0 call void Driver::FailForBasket(valuetype {SYSTEM}.RuntimeTypeHandle) ret }}"
WHO = f".method public static object Who() {{ ldtoken !0 {TYPE_OF} ret }}"
VIRTUAL_WHO = f".method public virtual instance object Kind() {{ ldtoken !0 {TYPE_OF} ret }}"
SHARED = ".field public static object Shared"
SHARED_ITEM = ".field public static !0 SharedItem"
THREAD_STATIC = f".custom instance void {SYSTEM}.ThreadStaticAttribute::.ctor() = (01 00 00 00)"


def constructor(parameter: str, body: str) -> str:
    return f".method public specialname rtspecialname instance void .ctor({parameter}) {{ $BASE {body} ret }}"


TAGGING_CONSTRUCTOR = constructor("int32", "ldarg.0 ldarg.1 stfld int32 $H::tag")

# Answers what the field held before, or $T if this is its first use. Instantiations that wrongly had one field
# between them would answer each other's type.
SWAP = f"ldsfld object $H::Shared dup brtrue used pop ldtoken $T {TYPE_OF} used: ldtoken $T {TYPE_OF} "
SWAP += "stsfld object $H::Shared"


def zero(x: Type, _: Type) -> str:
    return f"{x.name} 0" if x.is_value else "null"


def size(x: Type, _: Type) -> tuple[str, str]:
    return f"Int32 {x.size[0]}", f"Int32 {x.size[1]}"


def unless_basket(answer: str) -> Answer:
    return lambda x, t: "throws TypeInitializationException" if t == BASKET else answer.format(X=x.name, T=t.name)


def cast_rules(opcode: str, refusal: str) -> list[Rule]:
    body = f"$ARG {opcode} $X"
    return [
        Rule("accepts-own-instantiation", ALL, body, "{X} 7", sample="$X"),
        Rule("refuses-another-instantiation", ALL, body, refusal, sample="$STRANGER"),
        Rule("passes-null", ALL, body, "null"),
        Rule("accepts-subclass", CLASSES, body, "Sub<{T}> 7", sample="$SUB"),
        Rule("accepts-subtype", ARGUMENT, body, "Apple 7", sample=APPLE.il, at=SUPERTYPES_OF_APPLE),
        Rule("follows-variance", ARGUMENT, body, "Apple[] of 1", sample=APPLES.il, at=SUPERTYPES_OF_APPLES),
    ]


def handle_rule(name: str, kind: str, token: str, members: str) -> Rule:
    handle = f"valuetype {SYSTEM}.Runtime{kind}Handle"
    return Rule(
        name,
        GENERIC if members else ARGUMENT,
        f"ldtoken {token} call object Driver::Recall({handle})",
        "typeof({T})",
        members=members,
        setup=f"ldtoken {token} ldtoken $T call void Driver::Remember({handle}, valuetype {SYSTEM}.RuntimeTypeHandle)",
    )


NEW = "ldc.i4.7 newobj instance void $X::.ctor(int32) box $X"
NEW_T = f"call !!0 {SYSTEM}.Activator::CreateInstance<$T>() box $T"
NEWOBJ = [
    Rule("makes-exact-type", GENERIC, NEW, "{X} 7", members=TAGGING_CONSTRUCTOR),
    Rule(
        "constructor-sees-type-argument",
        GENERIC,
        ".locals init (object seen) ldloca seen newobj instance void $X::.ctor(object&) pop ldloc seen",
        "typeof({T})",
        members=constructor("object&", f"ldarg.1 ldtoken !0 {TYPE_OF} stind.ref"),
    ),
    Rule(
        "constructor-may-throw",
        GENERIC,
        NEW,
        "throws FormatException",
        members=constructor("int32", f"newobj instance void {SYSTEM}.FormatException::.ctor() throw"),
    ),
    Rule(
        "failed-static-constructor-stops-one-instantiation",
        GENERIC,
        NEW,
        unless_basket("{X} 7"),
        members=TAGGING_CONSTRUCTOR + FAILING_CCTOR,
    ),
    Rule("makes-exact-type", ARGUMENT, NEW_T, "{T} 0", at=(APPLE, PEAR, BASKET, *VALUES)),
    Rule("needs-a-constructor", ARGUMENT, NEW_T, "throws MissingMethodException", at=(STRING, APPLES, FRUIT)),
    Rule("wraps-what-the-constructor-throws", ARGUMENT, NEW_T, "throws TargetInvocationException", at=ROTTEN),
]

ROUND_TRIP = f"{LOAD_SAMPLE} box $X"
UNBOX_TAG = "$ARG unbox $X ldfld int32 $X::tag box int32"
BOXING = [
    Rule("box-makes-exact-type", ALL, "ldloc x box $X", zero),
    Rule("round-trip-keeps-value", ALL, ROUND_TRIP, "{X} 7", sample="$X"),
    Rule("unbox-any-refuses-another-instantiation", ALL, ROUND_TRIP, INVALID_CAST, sample="$STRANGER"),
    Rule("only-references-unbox-from-null", ALL, ROUND_TRIP, lambda x, _: NULL_REFERENCE if x.is_value else "null"),
    Rule("unbox-points-into-the-box", STRUCTS, UNBOX_TAG, "Int32 7", sample="$X"),
    Rule("unbox-refuses-another-instantiation", STRUCTS, UNBOX_TAG, INVALID_CAST, sample="$STRANGER"),
    Rule("unbox-refuses-null", STRUCTS, UNBOX_TAG, NULL_REFERENCE),
    Rule("nullable-without-value-is-null", ARGUMENT, ROUND_TRIP, "null", at=(*REFERENCES, NULLABLE)),
    Rule(
        "nullable-boxes-as-its-value",
        ARGUMENT,
        ROUND_TRIP,
        lambda x, _: "Int32 7" if x == NULLABLE else f"{x.name} 7",
        sample="$X",
        at=(*REFERENCES, NULLABLE),
    ),
]

STORE_AND_LOAD_ITEM = f"{LOAD_SAMPLE} stsfld !0 $H::SharedItem ldsfld !0 $H::SharedItem box $T"
STATIC_FIELD = [
    Rule("is-per-instantiation", GENERIC, SWAP, "typeof({T})", members=SHARED),
    Rule("thread-static-is-per-instantiation", GENERIC, SWAP, "typeof({T})", members=f"{SHARED} {THREAD_STATIC}"),
    Rule(
        "static-constructor-runs-first",
        GENERIC,
        "ldsflda object $H::Shared ldind.ref",
        "typeof({T})",
        members=f"{SHARED} {CCTOR} {{ ldtoken !0 {TYPE_OF} stsfld object $H::Shared ret }}",
    ),
    Rule(
        "failed-static-constructor-stops-one-instantiation",
        GENERIC,
        SWAP,
        unless_basket("typeof({T})"),
        members=f"{SHARED} {FAILING_CCTOR}",
    ),
    Rule("keeps-its-value", ARGUMENT, STORE_AND_LOAD_ITEM, "{T} 7", sample="$T", members=SHARED_ITEM),
    Rule("starts-as-zero", ARGUMENT, "ldsflda !0 $H::SharedItem ldobj $T box $T", zero, members=SHARED_ITEM),
    Rule(
        "is-per-instantiation",
        ARGUMENT,
        f"ldsfld !0 $H::SharedItem box $T dup brtrue used pop $ARG used: {LOAD_SAMPLE} stsfld !0 $H::SharedItem",
        "{T} 7",
        sample="$T",
        members=SHARED_ITEM,
        at=REFERENCES,
    ),
    Rule(
        "failed-static-constructor-stops-one-instantiation",
        ARGUMENT,
        STORE_AND_LOAD_ITEM,
        unless_basket("{T} 7"),
        sample="$T",
        members=f"{SHARED_ITEM} {FAILING_CCTOR}",
    ),
]

NEWARR = [
    Rule("makes-exact-type", ALL, "ldc.i4.3 newarr $X", "{X}[] of 3"),
    Rule("makes-array-of-arrays", ALL, "ldc.i4.0 newarr $X[]", "{X}[][] of 0"),
    Rule("refuses-negative-length", ALL, "ldc.i4.m1 newarr $X", "throws OverflowException"),
    Rule(
        "holds-own-instantiation",
        ALL,
        f"ldc.i4.3 newarr $X dup ldc.i4.2 {LOAD_SAMPLE} stelem $X ldc.i4.2 ldelem $X box $X",
        "{X} 7",
        sample="$X",
    ),
    Rule(
        "refuses-element-of-another-instantiation",
        CLASSES + ARGUMENT,
        "ldc.i4.1 newarr $X dup ldc.i4.0 $ARG stelem.ref",
        "throws ArrayTypeMismatchException",
        sample="$STRANGER",
        at=REFERENCES,
    ),
]

REFERENCE = f"{LOAD_SAMPLE} stloc x ldloca x mkrefany $X"
MKREFANY = [
    Rule("records-exact-type", ALL, f"ldloca x mkrefany $X refanytype {TYPE_OF}", "typeof({X})"),
    Rule("leads-back-to-the-value", ALL, f"{REFERENCE} refanyval $X ldobj $X box $X", "{X} 7", sample="$X"),
    Rule("refuses-another-instantiation", ALL, "ldloca x mkrefany $X refanyval $STRANGER pop ldnull", INVALID_CAST),
    Rule(
        "boxes-as-exact-type",
        ALL,
        f"{REFERENCE} call object {SYSTEM}.TypedReference::ToObject(typedref)",
        "{X} 7",
        sample="$X",
    ),
]

LDTOKEN = [
    Rule("names-exact-type", ALL, f"ldtoken $X {TYPE_OF}", "typeof({X})"),
    Rule("names-type-built-on-it", ALL, f"ldtoken class Basket`1<$X[]> {TYPE_OF}", "typeof(Basket<{X}[]>)"),
    Rule("runs-no-static-constructor", OTHERS, f"ldtoken $X {TYPE_OF}", "typeof({X})", members=FAILING_CCTOR),
    handle_rule("names-exact-method", "Method", "method object $X::Who()", WHO),
    handle_rule("names-exact-field", "Field", "field object $X::Shared", SHARED),
    handle_rule("names-exact-generic-method", "Method", "method object Driver::Who<$T>()", ""),
]

VIRTUAL_KIND = "$ARG dup ldvirtftn instance object $X::Kind() calli instance object()"
EQUALS = f"ldvirtftn instance bool class {SYSTEM}.IEquatable`1<$T>::Equals(!0)"
LDFTN = [
    Rule("static-method-keeps-context", GENERIC, "ldftn object $X::Who() calli object()", "typeof({T})", members=WHO),
    Rule(
        "generic-method-keeps-both-contexts",
        GENERIC,
        "ldftn object $X::Both<$T[]>() calli object()",
        "typeof(Basket<{T}[]>)",
        members=".method public static object Both<U>() {"
        f" ldtoken !0[] {TYPE_OF} ldtoken !!0 {TYPE_OF} beq same ldnull ret"
        f" same: ldtoken class Basket`1<!!0> {TYPE_OF} ret }}",
    ),
    Rule(
        "delegate-to-instance-method-keeps-context",
        GENERIC,
        f"$ARG ldftn instance object $X::Mine() {INVOKE}",
        "typeof({T})",
        sample="$X",
        members=f".method public instance object Mine() {{ ldtoken !0 {TYPE_OF} ret }}",
    ),
    Rule(
        "virtual-method-finds-override",
        CLASSES,
        VIRTUAL_KIND,
        "typeof({T}[])",
        sample="$SUB",
        members=VIRTUAL_WHO,
        overrides=VIRTUAL_WHO.replace("!0", "!0[]"),
    ),
    Rule("virtual-method-refuses-null", CLASSES, VIRTUAL_KIND, NULL_REFERENCE, members=VIRTUAL_WHO),
    Rule(
        "failed-static-constructor-stops-one-instantiation",
        GENERIC,
        "ldftn object $X::Who() calli object()",
        unless_basket("typeof({T})"),
        members=WHO + FAILING_CCTOR,
    ),
    Rule("generic-method-keeps-context", ARGUMENT, "ldftn object Driver::Who<$T>() calli object()", "typeof({T})"),
    Rule("delegate-keeps-context", ARGUMENT, f"ldnull ldftn object Driver::Who<$T>() {INVOKE}", "typeof({T})"),
    Rule(
        "virtual-method-finds-implementation",
        ARGUMENT,
        f"$ARG {LOAD_SAMPLE} $ARG {EQUALS} calli instance bool($T) box bool",
        "Boolean True",
        sample="$T",
    ),
    Rule("virtual-method-refuses-null", ARGUMENT, f"$ARG {EQUALS} box native int", NULL_REFERENCE),
]

INITOBJ = [
    Rule("clears-the-value", ALL, f"{LOAD_SAMPLE} stloc x ldloca x initobj $X ldloc x box $X", zero, sample="$X"),
    Rule(
        "spares-the-next-value",
        ALL,
        f"ldc.i4.2 newarr $X dup ldc.i4.1 {LOAD_SAMPLE} stelem $X"
        " dup ldc.i4.0 ldelema $X initobj $X ldc.i4.1 ldelem $X box $X",
        "{X} 7",
        sample="$X",
    ),
    Rule("refuses-null-address", ALL, "ldc.i4.0 conv.u initobj $X ldnull", NULL_REFERENCE),
]

SIZEOF = [
    Rule("gives-exact-size", ALL, "sizeof $X box int32", size),
    Rule(
        "is-the-stride-of-an-array",
        ALL,
        ".locals init ($X[] pair) ldc.i4.2 newarr $X stloc pair ldloc pair ldc.i4.1 ldelema $X"
        " ldloc pair ldc.i4.0 ldelema $X sub conv.i4 sizeof $X sub box int32",
        "Int32 0",
    ),
]

STATIC_KIND = f"""
  .method public static object Kind() {{ .override method object IKind::Kind() ldtoken !0 {TYPE_OF} ret }}
  .method public static object Wrap<U>() {{
    .override method object IKind::Wrap<[1]>() ldtoken class Basket`1<!!0> {TYPE_OF} ret }}"""

# Types with static virtual members, which the compiler of Driver.cs does not know.
DECLARATIONS = f"""
.class interface public abstract IKind {{
  .method public static abstract virtual object Kind() {{ }}
  .method public static abstract virtual object Wrap<U>() {{ }}
}}
.class interface public abstract IDefault`1<T> {{
  .method public static virtual object Kind() {{ ldtoken !0 {TYPE_OF} ret }}
}}
.class public Kinded`1<T> extends {SYSTEM}.Object implements IKind {{ {STATIC_KIND} }}
.class public Heir`1<T> extends class Kinded`1<!0> {{ }}
.class public sequential sealed KindedS`1<T> extends {SYSTEM}.ValueType implements IKind {{
  .field public !0 item {STATIC_KIND}
}}"""

# Each type that implements IKind, and the argument whose type its Kind answers.
KINDED = {
    **{Type(f"class Kinded`1<{t.il}>", f"Kinded<{t.name}>"): t for t in REFERENCES},
    Type(f"class Heir`1<{PEAR.il}>", "Heir<Pear>"): PEAR,
    **{Type(f"valuetype KindedS`1<{t.il}>", f"KindedS<{t.name}>", is_value=True): t for t in VALUES},
}


def static_call_rules(name: str, body: str, answer: str) -> list[Rule]:
    """In `answer`, {K} is the type that the operand's `Kind` answers."""
    return [
        Rule(name, GENERIC, body, answer.replace("{K}", "{T}"), members=STATIC_KIND, interfaces=("IKind",)),
        Rule(name, ARGUMENT, body, lambda x, _: answer.format(X=x.name, K=KINDED[x].name), at=tuple(KINDED)),
    ]


KIND = "object IKind::Kind()"
STATIC_CALL = [
    *static_call_rules("finds-exact-method", f"constrained. $X call {KIND}", "typeof({K})"),
    *static_call_rules("pointer-keeps-context", f"constrained. $X ldftn {KIND} calli object()", "typeof({K})"),
    *static_call_rules(
        "generic-method-gets-its-argument", "constrained. $X call object IKind::Wrap<$X[]>()", "typeof(Basket<{X}[]>)"
    ),
    Rule(
        "falls-back-to-the-interface",
        GENERIC,
        "constrained. $X call object class IDefault`1<$T>::Kind()",
        "typeof({T})",
        interfaces=("class IDefault`1<!0>",),
    ),
    Rule(
        "failed-static-constructor-stops-one-instantiation",
        GENERIC,
        f"constrained. $X call {KIND}",
        unless_basket("typeof({T})"),
        members=STATIC_KIND + FAILING_CCTOR,
        interfaces=("IKind",),
    ),
]

ROWS = {
    "newobj": NEWOBJ,
    "isinst": cast_rules("isinst", "null"),
    "boxing": BOXING,
    "castclass": cast_rules("castclass", INVALID_CAST),
    "static-field": STATIC_FIELD,
    "newarr": NEWARR,
    "mkrefany": MKREFANY,
    "ldtoken": LDTOKEN,
    "ldftn": LDFTN,
    "initobj": INITOBJ,
    "sizeof": SIZEOF,
    "static-call": STATIC_CALL,
}
