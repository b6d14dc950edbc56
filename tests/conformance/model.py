"""The terms in which rules.py states what each opcode must do."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Type:
    """A type: as CIL writes it, as an answer names it, and its size where pointers have 4 and 8 bytes."""

    il: str
    name: str
    is_value: bool = False
    size: tuple[int, int] = (4, 8)


STRING = Type("string", "String")
APPLE = Type("class Apple", "Apple")
PEAR = Type("class Pear", "Pear")
BASKET = Type("class Basket`1<class Apple>", "Basket<Apple>")
INT = Type("int32", "Int32", is_value=True, size=(4, 4))
PAIR = Type("valuetype Pair`1<class Apple>", "Pair<Apple>", is_value=True, size=(8, 16))
COUNT = Type("valuetype Count", "Count", is_value=True, size=(4, 4))
OTHER_PAIR = Type("valuetype Pair`1<class Pear>", "Pair<Pear>", is_value=True, size=(8, 16))
DECOY = Type("class Decoy", "Decoy")

REFERENCES = (STRING, APPLE, BASKET)
# Two of one layout, and two that differ only in a reference.
VALUES = (INT, COUNT, PAIR, OTHER_PAIR)
USUAL = (*REFERENCES, *VALUES)


class Operand(Enum):
    """What the opcode is applied to: a column of the sharing table, and whether that type is a struct."""

    OWN_CLASS = ("class", "GenA", False)
    OWN_STRUCT = ("class", "GenS", True)
    ARGUMENT = ("type-argument", "Other", False)
    OTHER_CLASS = ("other", "Other", False)
    OTHER_STRUCT = ("other", "OtherS", True)

    def __init__(self, column: str, holder: str, is_struct: bool) -> None:
        self.column = column
        self.holder = holder
        self.is_struct = is_struct


ALL = tuple(Operand)
ARGUMENT = (Operand.ARGUMENT,)
CLASSES = (Operand.OWN_CLASS, Operand.OTHER_CLASS)
STRUCTS = (Operand.OWN_STRUCT, Operand.OTHER_STRUCT)
OTHERS = (Operand.OTHER_CLASS, Operand.OTHER_STRUCT)
GENERIC = CLASSES + STRUCTS

# The right answer for an operand and a type argument. A pair is for 4-byte and 8-byte pointers.
Answer = Callable[[Type, Type], str | tuple[str, str]]


@dataclass(frozen=True)
class Rule:
    """The body of `object Probe(object argument)`, and what it must return or throw.

    The CIL may use $X for the operand, $T for the type argument and $ARG to load the argument. $H is the generic
    type that `members` are added to: the operand, or `Other<T>` if the operand is `T`. $SUB derives from it and has
    `overrides`, and $STRANGER is the operand at the wrong type argument. There is a local `x` of type $X.
    In a string `answer`, {X} and {T} are the names of $X and $T.
    """

    name: str
    operands: tuple[Operand, ...]
    body: str
    answer: str | Answer
    sample: str | None = None  # The type of the argument. Without one, the argument is null.
    members: str = ""
    interfaces: tuple[str, ...] = ()  # What $H implements.
    overrides: str = ""
    setup: str = ""  # Runs first for each instantiation, in code that is not generic.
    at: tuple[Type, ...] = USUAL
