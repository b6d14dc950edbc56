//! Expressions whose types are known, and whose conversions are explicit.

use rgctx::emit::{Constant, Operator};
use rgctx::{Method, Type};

/// A name, and the type of its value.
pub type Variable = (String, Type);

pub struct Expression {
    pub ty: Type,
    pub node: Node,
}

pub enum Node {
    Constant(Constant),
    Variable(String),
    /// To the expression's own type.
    Convert(Box<Expression>),
    Apply(Operator, Vec<Expression>),
    /// The condition, and the two arms.
    If(Box<[Expression; 3]>),
    /// The value of the name, and the body.
    Let(String, Box<[Expression; 2]>),
    Lambda {
        parameters: Vec<Variable>,
        captures: Vec<Variable>,
        body: Box<Expression>,
    },
    /// A defined function, as a value.
    Function(Method),
    /// The receiver, if there is one, comes first.
    Call(Method, Vec<Expression>),
    /// A call of the function that is being defined.
    Recur(Vec<Expression>),
    New(Method, Vec<Expression>),
}

impl Node {
    pub fn of(self, ty: &Type) -> Expression {
        Expression { ty: ty.clone(), node: self }
    }
}

impl Expression {
    pub fn converted(self, ty: &Type) -> Expression {
        if self.ty == *ty { self } else { Node::Convert(Box::new(self)).of(ty) }
    }
}
