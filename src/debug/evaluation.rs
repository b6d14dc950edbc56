//! Gives an [expression](Expression) its value in a frame.

use super::expression::{EXCEPTION, Expression};
use super::operators::{self, boolean, truth};
use super::protocol::{Answer, Problem};
use super::scopes::Scope;
use super::values::{MAX_ARGUMENTS, Number, Value, call_of, member_of, name_of};
use crate::loader::{Primitive, Type, TypeDef};
use crate::report::names::keyword;
use crate::vm::debugging::SourceFrame;
use crate::vm::{Array, Object, Thread};

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
pub struct Evaluator<'t> {
    pub thread: &'t Thread,
    /// A frame that has no source has none.
    pub scope: Option<Scope<'t>>,
    pub exception: Option<Object<'t>>,
}

/// What a part of an expression stands for.
enum Meaning<'t> {
    Value(Value<'t>),
    Type(Type),
    /// A name that is nothing else.
    Namespace(String),
}

/// Whether the condition of a breakpoint is true.
///
/// # Safety
/// The frame does not end meanwhile.
pub unsafe fn holds(thread: &Thread, frame: SourceFrame, condition: &Expression) -> Answer<bool> {
    // SAFETY: the caller's promise.
    let scope = Some(unsafe { Scope::new(thread, frame) });
    truth(Evaluator { thread, scope, exception: None }.operand(condition)?)
}

impl<'t> Evaluator<'t> {
    pub fn evaluate(self, expression: &Expression) -> Answer<Value<'t>> {
        match self.meaning(expression)? {
            Meaning::Value(value) => Ok(value),
            Meaning::Type(ty) => Err(Problem(format!("'{}' is a type, and has no value.", name_of(ty)))),
            Meaning::Namespace(name) => Err(self.unknown(&name)),
        }
    }

    fn unknown(self, name: &str) -> Problem {
        match self.scope {
            Some(_) => Problem(format!("The name '{name}' does not exist here.")),
            None => Problem(format!("The name '{name}' is not known, since the frame has no variables.")),
        }
    }

    fn operand(self, expression: &Expression) -> Answer<Value<'t>> {
        self.evaluate(expression)?.unwrapped(self.thread)
    }

    fn meaning(self, expression: &Expression) -> Answer<Meaning<'t>> {
        let thread = self.thread;
        Ok(Meaning::Value(match expression {
            Expression::Null => Value::Null(None),
            Expression::Number(number) => Value::from_number(thread, *number)?,
            Expression::Text(text) => Value::new_string(thread, text)?,
            Expression::Name(name) => return self.look_up(name),
            Expression::Guarded(of) => self.operand(of)?,
            Expression::Member(of, _) | Expression::Index(of, _) | Expression::Call(Some(of), ..) => {
                match (self.meaning(of)?, expression) {
                    (Meaning::Value(Value::Null(_)), _) if matches!(**of, Expression::Guarded(_)) => {
                        Value::Null(None)
                    }
                    (Meaning::Value(value), Expression::Member(_, name))
                        if let Some(element) = self.tuple_element(of, value, name) =>
                    {
                        element
                    }
                    (owner, Expression::Member(_, name)) => return self.member(owner, name),
                    (owner, Expression::Call(_, name, args)) => self.call(Some(owner), name, args)?,
                    (Meaning::Value(value), Expression::Index(_, indexes)) => self.index(value, indexes)?,
                    // This says why it has no value.
                    _ => self.evaluate(of)?,
                }
            }
            Expression::Call(None, name, args) => self.call(None, name, args)?,
            Expression::Choice(parts) => {
                self.evaluate(&parts[if truth(self.operand(&parts[0])?)? { 1 } else { 2 }])?
            }
            Expression::Binary("??", a, b) => match self.operand(a)? {
                Value::Null(_) => self.evaluate(b)?,
                value => value,
            },
            Expression::Unary(operator, of) => operators::unary(thread, *operator, self.operand(of)?)?,
            Expression::Binary("&&", a, b) => {
                boolean(thread, truth(self.operand(a)?)? && truth(self.operand(b)?)?)?
            }
            Expression::Binary("||", a, b) => {
                boolean(thread, truth(self.operand(a)?)? || truth(self.operand(b)?)?)?
            }
            Expression::Binary(operator, a, b) => {
                operators::binary(thread, operator, self.operand(a)?, self.operand(b)?)?
            }
        }))
    }

    fn variable(self, name: &str) -> Option<Answer<Value<'t>>> {
        if name == EXCEPTION {
            return self.exception.map(|exception| Ok(exception.into()));
        }
        let (scope, mut found) = (self.scope?, None);
        if let Some(named) = scope.variables().iter().find(|it| it.name == name) {
            return Some(scope.value(named));
        }
        scope.visit_constants(&mut |own, value| {
            if own == name {
                found = Some(value);
            }
        });
        found
    }

    /// The frame's class, and those around it.
    fn classes(self) -> Answer<Vec<Type>> {
        let Some(class) = self.scope.map(Scope::class) else { return Ok(Vec::new()) };
        let mut classes = vec![class];
        for outer in class.def().into_iter().flat_map(TypeDef::nesting).skip(1) {
            let outer = outer.assembly.type_def(outer.token.rid())?;
            classes.push(outer.instantiate(class.args().get(..outer.arity).unwrap_or_default())?);
        }
        Ok(classes)
    }

    /// A variable, a member of the class or of one around it, or a type.
    fn look_up(self, name: &str) -> Answer<Meaning<'t>> {
        if let Some(value) = self.variable(name) {
            return value.map(Meaning::Value);
        }
        let mut this = self.variable("this").transpose()?;
        for class in self.classes()? {
            if let Some(value) = member_of(self.thread, class, this.take(), name)? {
                return Ok(Meaning::Value(value));
            } else if let Some(nested) = nested_type(class, name)? {
                return Ok(Meaning::Type(nested));
            }
        }
        Ok(self.type_named(name)?.map_or_else(|| Meaning::Namespace(name.into()), Meaning::Type))
    }

    /// An element of a tuple, by the name that it has in the type of the variable which `of` starts with.
    fn tuple_element(self, mut of: &Expression, tuple: Value<'t>, name: &str) -> Option<Value<'t>> {
        let ty = tuple.ty().filter(|ty| ty.def().is_some_and(|def| def.name.starts_with("ValueTuple`")))?;
        let is_variable = matches!(of, Expression::Name(_));
        while let Expression::Member(inner, _) | Expression::Index(inner, _) | Expression::Guarded(inner) = of
        {
            of = inner;
        }
        let Expression::Name(variable) = of else { return None };
        let names = self.scope?.variables().into_iter().find(|it| it.name == *variable)?.tuple_names;
        // The outermost tuple has the first names. Of several further in, it is not known which this is.
        let own = names.get(..ty.args().len()).filter(|own| is_variable || own.len() == names.len())?;
        tuple.field_named(&format!("Item{}", own.iter().position(|it| it == name)? + 1))
    }

    /// Evaluates arguments or indexes into `room`, which is on the stack.
    fn arguments<'r>(
        self,
        room: &'r mut [Value<'t>; MAX_ARGUMENTS],
        expressions: &[Expression],
        evaluate: impl Fn(&Expression) -> Answer<Value<'t>>,
    ) -> Answer<&'r [Value<'t>]> {
        let values = room.get_mut(..expressions.len()).ok_or("There are too many arguments.")?;
        for (value, expression) in values.iter_mut().zip(expressions) {
            *value = evaluate(expression)?.unwrapped(self.thread)?;
        }
        Ok(values)
    }

    fn call(self, owner: Option<Meaning<'t>>, name: &str, args: &[Expression]) -> Answer<Value<'t>> {
        let (classes, mut this) = match owner {
            Some(Meaning::Value(Value::Null(_))) => {
                return Err(Problem(format!("'{name}' cannot be called on null.")));
            }
            Some(Meaning::Value(value)) => (Vec::from_iter(value.ty()), Some(value)),
            Some(Meaning::Type(ty)) => (vec![ty], None),
            Some(Meaning::Namespace(namespace)) => return Err(self.unknown(&namespace)),
            None if let Some(delegate) = self.variable(name) => {
                return self.call(Some(Meaning::Value(delegate?)), "Invoke", args);
            }
            None => (self.classes()?, self.variable("this").transpose()?),
        };
        let mut room = [Value::Null(None); MAX_ARGUMENTS];
        let args = self.arguments(&mut room, args, |it| self.evaluate(it))?;
        for class in classes {
            if let Some(result) = call_of(self.thread, class, this.take(), name, args)? {
                return Ok(result);
            }
        }
        Err(Problem(format!(
            "No method '{name}' takes these arguments. The debugger calls no generic, extension or local ones."
        )))
    }

    /// A type that has this keyword, or this name in the frame's assembly or in `System`.
    fn type_named(self, name: &str) -> Answer<Option<Type>> {
        let (loader, own) = (self.thread.vm.loader, self.scope.and_then(|scope| scope.class().def()));
        let basics = loader.basics();
        let mut keywords = Primitive::ALL.iter().map(|&it| basics.primitive(it)).chain([basics.string]);
        if let Some(found) = keywords.find(|ty| ty.def().and_then(keyword) == Some(name)) {
            return Ok(Some(found));
        }
        let mut namespaces =
            Vec::from_iter(own.and_then(|def| def.nesting().last()).map(|def| def.namespace));
        if let Some(own) = own {
            let note = |namespace, other, _| namespaces.extend((other == name).then_some(namespace));
            own.assembly.image.visit_top_level_types(note).map_err(crate::loader::LoadError::from)?;
        }
        Ok(namespaces.into_iter().chain(["", "System"]).find_map(|namespace| self.type_in(namespace, name)))
    }

    fn type_in(self, namespace: &str, name: &str) -> Option<Type> {
        let own = self.scope.and_then(|scope| scope.class().def()).map(|def| def.assembly.primary());
        let mut assemblies = own.into_iter().chain(self.thread.vm.loader.assemblies());
        assemblies.find_map(|assembly| assembly.defined_type(namespace, name).ok()?)?.as_type().ok()
    }

    fn member(self, of: Meaning<'t>, name: &str) -> Answer<Meaning<'t>> {
        let (found, owner) = match of {
            Meaning::Value(value) => (value.member(self.thread, name)?, value.type_name()),
            Meaning::Type(ty) => {
                if let Some(nested) = nested_type(ty, name)? {
                    return Ok(Meaning::Type(nested));
                }
                (member_of(self.thread, ty, None, name)?, name_of(ty))
            }
            Meaning::Namespace(namespace) => {
                let longer = || Meaning::Namespace(format!("{namespace}.{name}"));
                return Ok(self.type_in(&namespace, name).map_or_else(longer, Meaning::Type));
            }
        };
        found
            .map(Meaning::Value)
            .ok_or_else(|| Problem(format!("'{owner}' has no field or property '{name}'.")))
    }

    fn index(self, of: Value<'t>, expressions: &[Expression]) -> Answer<Value<'t>> {
        if let Value::Null(_) = of {
            return Err("Null has no elements.".into());
        }
        let evaluate = |index: &Expression| {
            let Expression::Unary('^', distance) = index else { return self.evaluate(index) };
            let length = of.member(self.thread, "Length").transpose();
            let length = length.or_else(|| of.member(self.thread, "Count").transpose());
            operators::binary(
                self.thread,
                "-",
                length.ok_or("The value has no length.")??,
                self.operand(distance)?,
            )
        };
        let mut room = [Value::Null(None); MAX_ARGUMENTS];
        let indexes = self.arguments(&mut room, expressions, evaluate)?;
        if let Some(array) = of.object().and_then(|object| object.as_array()) {
            return element(array, indexes);
        }
        for getter in ["get_Item", "get_Chars"] {
            if let Some(element) = of.call(self.thread, getter, indexes)? {
                return Ok(element);
            }
        }
        Err(Problem(format!("'{}' has no such indexer.", of.type_name())))
    }
}

fn nested_type(ty: Type, name: &str) -> Answer<Option<Type>> {
    let nested = ty.def().map(TypeDef::nested_types).transpose()?.unwrap_or_default();
    Ok(nested.into_iter().find(|def| def.name == name).map(|def| def.instantiate(ty.args())).transpose()?)
}

fn element<'t>(array: Array<'t>, indexes: &[Value<'t>]) -> Answer<Value<'t>> {
    if indexes.len() != array.rank() {
        return Err(Problem(format!("The array takes {} indexes.", array.rank())));
    }
    let mut position = 0;
    for (bounds, index) in (0..).map_while(|dimension| array.bounds(dimension)).zip(indexes) {
        let index = index.number().and_then(Number::integer).ok_or("An index of an array is an integer.")?;
        let (offset, length) = (index - i128::from(bounds.lower), i128::from(bounds.length));
        if !(0..length).contains(&offset) {
            return Err(Problem(format!("The index {index} is outside the array.")));
        }
        position = position * length + offset;
    }
    Ok(Value::of(array.variable(position as usize).ok_or("The index is outside the array.")?))
}
