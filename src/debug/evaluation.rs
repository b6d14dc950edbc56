//! Gives an [expression](Expression) its value in a frame.

use super::expression::Expression;
use super::operators::{self, boolean, truth};
use super::protocol::{Answer, Problem};
use super::scopes::Scope;
use super::values::{Number, Value, member_of, name_of};
use crate::loader::{Primitive, Type, TypeDef};
use crate::report::names::keyword;
use crate::vm::debugging::SourceFrame;
use crate::vm::{Array, Thread};

/// The most indexes that one pair of brackets may have.
const MAX_INDEXES: usize = 8;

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
    truth(unsafe { Scope::new(thread, frame) }.operand(condition)?)
}

impl<'t> Scope<'t> {
    pub fn evaluate(self, expression: &Expression) -> Answer<Value<'t>> {
        match self.meaning(expression)? {
            Meaning::Value(value) => Ok(value),
            Meaning::Type(ty) => Err(Problem(format!("'{}' is a type, and has no value.", name_of(ty)))),
            Meaning::Namespace(name) => Err(Problem(format!("The name '{name}' does not exist here."))),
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
            Expression::Member(of, name) => return self.member(self.meaning(of)?, name),
            Expression::Index(of, indexes) => self.index(self.evaluate(of)?, indexes)?,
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

    /// A variable, a member of the class or of one around it, or a type.
    fn look_up(self, name: &str) -> Answer<Meaning<'t>> {
        let (variables, class) = (self.variables(), self.class());
        let variable = |name: &str| variables.iter().find(|it| it.name == name).map(|it| self.value(it));
        if let Some(value) = variable(name) {
            return value.map(Meaning::Value);
        }
        let this = variable("this").transpose()?;
        if let Some(value) = member_of(self.thread, class, this, name)? {
            return Ok(Meaning::Value(value));
        }
        for outer in class.def().into_iter().flat_map(TypeDef::nesting) {
            let outer = outer.assembly.type_def(outer.token.rid())?;
            let args = class.args().get(..outer.arity).unwrap_or_default();
            if let Ok(found) = self.member(Meaning::Type(outer.instantiate(args)?), name) {
                return Ok(found);
            }
        }
        Ok(self.type_named(name)?.map_or_else(|| Meaning::Namespace(name.into()), Meaning::Type))
    }

    /// A type that has this keyword, or this name in the frame's assembly or in `System`.
    fn type_named(self, name: &str) -> Answer<Option<Type>> {
        let (loader, own) = (self.thread.vm.loader, self.class().def());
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
        let own = self.class().def().map(|def| def.assembly.primary());
        let mut assemblies = own.into_iter().chain(self.thread.vm.loader.assemblies());
        assemblies.find_map(|assembly| assembly.defined_type(namespace, name).ok()?)?.as_type().ok()
    }

    fn member(self, of: Meaning<'t>, name: &str) -> Answer<Meaning<'t>> {
        let (found, owner) = match of {
            Meaning::Value(value) => (value.member(self.thread, name)?, value.type_name()),
            Meaning::Type(ty) => {
                let nested = ty.def().map(TypeDef::nested_types).transpose()?.unwrap_or_default();
                if let Some(nested) = nested.into_iter().find(|def| def.name == name) {
                    return Ok(Meaning::Type(nested.instantiate(ty.args())?));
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
        let mut room = [Value::Null(None); MAX_INDEXES];
        let indexes = room.get_mut(..expressions.len()).ok_or("There are too many indexes.")?;
        for (index, expression) in indexes.iter_mut().zip(expressions) {
            *index = self.operand(expression)?;
        }
        if let Value::Null(_) = of {
            return Err("Null has no elements.".into());
        } else if let Some(array) = of.object().and_then(|object| object.as_array()) {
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
