"""Print the CIL of the conformance cases: each rule of rules.py, for each operand, in each kind of method.

The output is assembled together with the disassembled classes of Driver.cs. Each case has its own namespace, so
that cases share no statics and no slots.
"""

from dataclasses import dataclass
from string import Template

from model import DECOY, Operand, Rule, Type
from rules import DECLARATIONS, ROWS, SYSTEM, constructor


@dataclass(frozen=True)
class Host:
    """A kind of method that a probe is put in."""

    name: str
    flags: str
    is_generic: bool = False

    @property
    def is_static(self) -> bool:
        return self.flags == "static"


INSTANCE = Host("ProbeInstance", "instance")
VIRTUAL = Host("ProbeGenericVirtual", "virtual instance", is_generic=True)
HOSTS = (INSTANCE, Host("ProbeStatic", "static"), Host("ProbeGeneric", "static", is_generic=True), VIRTUAL)

TAGGED = """
  .field public !0 item
  .field public int32 tag
  .method public virtual instance int32 get_Tag() { ldarg.0 ldfld int32 $H::tag ret }
  .method public virtual instance void set_Tag(int32) { ldarg.0 ldarg.1 stfld int32 $H::tag ret }"""


@dataclass(frozen=True)
class Case:
    """One rule for one operand."""

    row: str
    rule: Rule
    operand: Operand

    @property
    def name(self) -> str:
        suffix = "-in-struct" if self.operand.is_struct else ""
        return f"{self.row}/{self.operand.column}/{self.rule.name}{suffix}"

    def declared(self, name: str) -> str:
        namespace = self.name.replace("/", ".").replace("-", "_")
        return f"'{namespace}.{name}'"

    def instance(self, name: str, argument: str) -> str:
        return f"{'valuetype' if is_struct(name) else 'class'} {self.declared(name + '`1')}<{argument}>"

    def operand_at(self, argument: Type) -> Type:
        if self.operand is Operand.ARGUMENT:
            return argument
        holder = self.operand.holder
        il, name = self.instance(holder, argument.il), f"{holder}<{argument.name}>"
        if not self.operand.is_struct:
            return Type(il, name)
        # The struct is an item and an int32, padded to the item's alignment.
        narrow, wide = argument.size
        return Type(il, name, is_value=True, size=(narrow + 4, wide + min(wide, 8)))

    def expand(self, il: str, argument: str, **more: str) -> str:
        return Template(il).substitute(
            more,
            T=argument,
            X=self.operand_at(Type(argument, "")).il,
            H=self.instance(self.operand.holder, argument),
            SUB=self.instance("Sub", argument),
            STRANGER=self.operand_at(DECOY).il,
        )

    def owners(self) -> dict[str, tuple[Host, ...]]:
        """The types that hold the probes. In the class column that is the operand itself."""
        if self.operand.column == "class":
            return {self.operand.holder: HOSTS}
        return {"GenA": HOSTS, "GenS": (INSTANCE,)}

    def uses_method_argument(self, host: Host) -> bool:
        """A generic method has two type arguments: one is `T`, and the other is the decoy."""
        return host.is_generic and self.operand.column != "class"

    def probe(self, host: Host) -> str:
        body = self.expand(
            f".locals init ($X x) {self.rule.body} ret",
            "!!0" if self.uses_method_argument(host) else "!0",
            ARG="ldarg argument",
        )
        name = host.name + ("<U>" if host.is_generic else "")
        return f"  .method public {host.flags} object {name}(object argument) noinlining {{ {body} }}"

    def definition(self, name: str, hosts: tuple[Host, ...]) -> str:
        if is_struct(name):
            flags, base, chain = "sequential sealed", f"{SYSTEM}.ValueType", ""
        else:
            flags, base = "", "Host" if hosts else f"{SYSTEM}.Object"
            chain = f"ldarg.0 call instance void {base}::.ctor()"
        members = "" if is_struct(name) else constructor("", "")
        interfaces = ["IHost"] if is_struct(name) and VIRTUAL in hosts else []
        if name == self.operand.holder:
            members += f"{TAGGED}\n  {self.rule.members}"
            interfaces += ["ITagged", *self.rule.interfaces]
        implements = f"implements {', '.join(interfaces)}" if interfaces else ""
        lines = [f".class public {flags} {self.declared(name + '`1')}<T> extends {base} {implements} {{"]
        lines += [self.expand(members, "!0", BASE=chain), *map(self.probe, hosts), "}"]
        return "\n".join(lines)

    def subclass(self) -> str:
        members = f"{constructor('', '')} {self.rule.overrides}"
        chain = f"ldarg.0 call instance void {self.instance(self.operand.holder, '!0')}::.ctor()"
        return self.expand(f".class public {self.declared('Sub`1')}<T> extends $H {{ {members} }}", "!0", BASE=chain)

    def call(self, owner: str, host: Host) -> str:
        """CIL that calls one probe at `!!0` and checks its answer."""
        of_class, of_method = (DECOY.il, "!!0") if self.uses_method_argument(host) else ("!!0", DECOY.il)
        exact, label = self.instance(owner, of_class), f"{owner}_{host.name}"
        target, opcode = exact, "call"
        if host.is_static:
            receiver = ""
        elif is_struct(owner):
            receiver = f".locals init ({exact} {label}) " + (
                f"ldloc {label} box {exact}" if host is VIRTUAL else f"ldloca {label}"
            )
        else:
            receiver = f"newobj instance void {exact}::.ctor()"
        if host is VIRTUAL:
            target, opcode = "IHost" if is_struct(owner) else "Host", "callvirt"
        argument = "ldnull"
        if self.rule.sample:
            sample = self.expand(self.rule.sample, "!!0")
            argument = f"ldtoken {sample} call object Driver::Sample(valuetype {SYSTEM}.RuntimeTypeHandle)"
        method = f"{target}::{host.name}" + (f"<{of_method}>" if host.is_generic else "")
        return f"""    .try {{
      {receiver} {argument} {opcode} {"" if host.is_static else "instance"} object {method}(object)
      stloc answer leave after_{label}
    }} catch {SYSTEM}.Exception {{ stloc answer leave after_{label} }}
    after_{label}: ldstr "{owner}.{host.name}" ldloc answer call void Driver::Check(string, object)"""

    def run_at(self, argument: Type) -> str:
        operand, rule = self.operand_at(argument), self.rule.answer
        answer = rule.format(X=operand.name, T=argument.name) if isinstance(rule, str) else rule(operand, argument)
        narrow, wide = (answer, answer) if isinstance(answer, str) else answer
        return f"""    {self.expand(self.rule.setup, argument.il)}
    ldstr "{argument.name}" ldstr "{narrow}" ldstr "{wide}" call void Driver::Expect(string, string, string)
    call void {self.declared("Case")}::RunAt<{argument.il}>()"""

    def il(self) -> str:
        owners = self.owners()
        types = (
            {self.operand.holder: (), **owners} if self.operand is not Operand.ARGUMENT or self.rule.members else owners
        )
        lines = [self.definition(name, hosts) for name, hosts in types.items()]
        if self.rule.sample == "$SUB":
            lines.append(self.subclass())
        lines.append(f".class public abstract sealed {self.declared('Case')} extends {SYSTEM}.Object {{")
        lines.append("  .method static void RunAt<T>() noinlining { .locals init (object answer)")
        lines += [self.call(owner, host) for owner, hosts in owners.items() for host in hosts]
        lines += ["    ret }", "  .method public static void Run() noinlining {"]
        lines += [*map(self.run_at, self.rule.at), "    ret }", "}"]
        return "\n".join(lines)


def is_struct(name: str) -> bool:
    return any(operand.holder == name and operand.is_struct for operand in Operand)


def main() -> None:
    cases = [
        Case(row, rule, operand)
        for row, rules in ROWS.items()
        for operand in Operand
        for rule in rules
        if operand in rule.operands
    ]
    print(".assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }")
    print(".assembly conformance { }")
    print(DECLARATIONS)
    for case in cases:
        print(case.il())
    print(f".class public abstract sealed Program extends {SYSTEM}.Object {{")
    print("  .method public static int32 Main(string[] args) { .entrypoint")
    for number, case in enumerate(cases):
        print(f'    ldarg.0 ldstr "{case.name}" call bool Driver::Selects(string[], string) brfalse after_{number}')
        print(f"    call void {case.declared('Case')}::Run() after_{number}:")
    print("    ldarg.0 call int32 Driver::ExitCode(string[]) ret }\n}")


if __name__ == "__main__":
    main()
