//! Calls of .NET methods and constructors, and the choice among their overloads.

use rgctx::{Method, Type};

use super::check::Checker;
use super::tree::{Expression, Node};
use super::{Form, Result};

impl Checker<'_> {
    /// `(.Method receiver argument...)`, or `(Namespace.Class.Method argument...)`.
    pub fn call_method(&mut self, name: &str, forms: &[Form]) -> Result<Expression> {
        let (class, name) = name.rsplit_once('.').ok_or_else(|| format!("'{name}' is not defined"))?;
        let mut arguments = self.check_all(forms)?;
        let receiver = (class.is_empty() && !arguments.is_empty()).then(|| arguments.remove(0));
        let class =
            receiver.as_ref().map_or_else(|| self.script.runtime.find_type(class), |it| Ok(it.ty.clone()))?;
        let (method, arguments) = self.choose(&class, name, receiver.is_none(), arguments)?;
        let result = method.return_type()?;
        let call = Node::Call(method, receiver.into_iter().chain(arguments).collect());
        Ok(if result == self.script.void {
            // Its value is null.
            call.of(&self.script.object)
        } else if self.is_integer(&result)? {
            call.of(&result).converted(&self.script.number)
        } else {
            call.of(&result)
        })
    }

    pub fn construct(&mut self, class: &Type, forms: &[Form]) -> Result<Expression> {
        let arguments = self.check_all(forms)?;
        let (constructor, arguments) = self.choose(class, ".ctor", false, arguments)?;
        Ok(Node::New(constructor, arguments).of(class))
    }

    fn is_integer(&self, ty: &Type) -> Result<bool> {
        Ok(*ty == self.script.runtime.type_of::<i32>()? || *ty == self.script.runtime.type_of::<i64>()?)
    }

    /// The overload that needs the cheapest conversions, and the arguments with those.
    fn choose(
        &self,
        class: &Type,
        name: &str,
        is_static: bool,
        arguments: Vec<Expression>,
    ) -> Result<(Method, Vec<Expression>)> {
        let mut candidates = Vec::new();
        for method in class.methods(name)? {
            let parameters = method.parameter_types()?;
            if method.is_static()? == is_static && parameters.len() == arguments.len() {
                let costs =
                    arguments.iter().zip(&parameters).map(|(argument, ty)| self.cost(&argument.ty, ty));
                candidates.extend(costs.sum::<Result<Option<u32>>>()?.map(|cost| (cost, method, parameters)));
            }
        }
        let best = candidates.into_iter().min_by_key(|&(cost, ..)| cost);
        let (_, method, parameters) =
            best.ok_or_else(|| format!("no {class}.{name} takes these arguments"))?;
        Ok((
            method,
            arguments.into_iter().zip(&parameters).map(|(argument, ty)| argument.converted(ty)).collect(),
        ))
    }

    fn cost(&self, from: &Type, to: &Type) -> Result<Option<u32>> {
        let is_rounded = *from == self.script.number && self.is_integer(to)?;
        let ways = [from == to, is_rounded, from.is_subtype_of(to)?];
        Ok(ways.into_iter().zip(0..).find_map(|(is_possible, cost)| is_possible.then_some(cost)))
    }
}
