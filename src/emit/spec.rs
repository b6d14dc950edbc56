//! Descriptions of what to declare. They are plain data: nothing is checked until a runtime is given one.

use crate::api::Type;

/// An assembly to [declare](crate::Runtime::declare). Its classes and their members are all public.
#[derive(Clone, Debug)]
#[must_use]
pub struct AssemblySpec {
    pub(super) name: String,
    pub(super) classes: Vec<ClassSpec>,
}

/// A class, a struct or an interface.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClassSpec {
    pub(super) name: String,
    pub(super) kind: ClassKind,
    pub(super) generics: GenericsSpec,
    pub(super) base: Option<TypeSpec>,
    pub(super) interfaces: Vec<TypeSpec>,
    pub(super) fields: Vec<FieldSpec>,
    pub(super) methods: Vec<MethodSpec>,
}

/// A method or a constructor, without its body.
#[derive(Clone, Debug)]
#[must_use]
pub struct MethodSpec {
    pub(super) name: String,
    pub(super) kind: MethodKind,
    pub(super) generics: GenericsSpec,
    pub(super) parameters: Vec<(String, TypeSpec)>,
    pub(super) result: Option<TypeSpec>,
    pub(super) is_replaceable: bool,
}

/// A type as a declaration mentions it.
///
/// A `&Type` converts to one. So does a `&str`, which names a generic parameter of the method, else one of the
/// class, else a class of the same [`AssemblySpec`].
#[derive(Clone, Debug)]
#[must_use]
pub struct TypeSpec(pub(super) Form);

#[derive(Clone, Debug)]
pub(super) enum Form {
    Loaded(Type),
    Named(String),
    Instance(Box<TypeSpec>, Vec<TypeSpec>),
    Array(Box<TypeSpec>),
    ByRef(Box<TypeSpec>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClassKind {
    Class,
    Struct,
    Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MethodKind {
    Static,
    Instance,
    Virtual,
    Abstract,
}

#[derive(Clone, Debug)]
pub(super) struct FieldSpec {
    pub name: String,
    pub ty: TypeSpec,
    pub is_static: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct GenericsSpec {
    pub names: Vec<String>,
    pub constraints: Vec<(String, TypeSpec)>,
}

impl GenericsSpec {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }
}

impl AssemblySpec {
    /// An empty assembly. Other assemblies refer to it by this simple name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), classes: Vec::new() }
    }

    /// Adds a class.
    pub fn class(mut self, class: ClassSpec) -> Self {
        self.classes.push(class);
        self
    }
}

impl ClassSpec {
    /// A class with this full name, such as `Shapes.Circle` or ``Cell`1``. It is abstract if one of its own
    /// methods is, and has only the constructors that are added to it.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: ClassKind::Class,
            generics: GenericsSpec::default(),
            base: None,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
        }
    }

    /// A value type.
    pub fn new_struct(name: impl Into<String>) -> Self {
        Self { kind: ClassKind::Struct, ..Self::new(name) }
    }

    /// An interface.
    pub fn new_interface(name: impl Into<String>) -> Self {
        Self { kind: ClassKind::Interface, ..Self::new(name) }
    }

    /// Adds a generic parameter.
    pub fn type_parameter(mut self, name: impl Into<String>) -> Self {
        self.generics.names.push(name.into());
        self
    }

    /// Lets the class's code call the methods of `interface` on one of its generic parameters.
    pub fn constraint(mut self, parameter: impl Into<String>, interface: impl Into<TypeSpec>) -> Self {
        self.generics.constraints.push((parameter.into(), interface.into()));
        self
    }

    /// Sets the base class, which is otherwise `System.Object`.
    pub fn extends(self, base: impl Into<TypeSpec>) -> Self {
        Self { base: Some(base.into()), ..self }
    }

    /// Adds an interface. Virtual methods implement it by name and signature.
    pub fn implements(mut self, interface: impl Into<TypeSpec>) -> Self {
        self.interfaces.push(interface.into());
        self
    }

    /// Adds an instance field.
    pub fn field(mut self, name: impl Into<String>, ty: impl Into<TypeSpec>) -> Self {
        self.fields.push(FieldSpec { name: name.into(), ty: ty.into(), is_static: false });
        self
    }

    /// Adds a static field.
    pub fn static_field(mut self, name: impl Into<String>, ty: impl Into<TypeSpec>) -> Self {
        self.fields.push(FieldSpec { name: name.into(), ty: ty.into(), is_static: true });
        self
    }

    /// Adds a method or a constructor.
    pub fn method(mut self, method: MethodSpec) -> Self {
        self.methods.push(method);
        self
    }
}

impl MethodSpec {
    fn new(name: impl Into<String>, kind: MethodKind) -> Self {
        let (generics, parameters) = Default::default();
        Self { name: name.into(), kind, generics, parameters, result: None, is_replaceable: false }
    }

    /// A static method. One named `.cctor` is the static constructor.
    pub fn new_static(name: impl Into<String>) -> Self {
        Self::new(name, MethodKind::Static)
    }

    /// An instance method that is not virtual.
    pub fn new_instance(name: impl Into<String>) -> Self {
        Self::new(name, MethodKind::Instance)
    }

    /// A virtual method. It overrides an inherited one of the same name and signature.
    pub fn new_virtual(name: impl Into<String>) -> Self {
        Self::new(name, MethodKind::Virtual)
    }

    /// A virtual method that never gets a body.
    pub fn new_abstract(name: impl Into<String>) -> Self {
        Self::new(name, MethodKind::Abstract)
    }

    /// A constructor. Its name is `.ctor`.
    pub fn new_constructor() -> Self {
        Self::new(".ctor", MethodKind::Instance)
    }

    /// Adds a generic parameter.
    pub fn type_parameter(mut self, name: impl Into<String>) -> Self {
        self.generics.names.push(name.into());
        self
    }

    /// Lets the method's code call the methods of `interface` on one of its generic parameters.
    pub fn constraint(mut self, parameter: impl Into<String>, interface: impl Into<TypeSpec>) -> Self {
        self.generics.constraints.push((parameter.into(), interface.into()));
        self
    }

    /// Adds a parameter.
    pub fn parameter(mut self, name: impl Into<String>, ty: impl Into<TypeSpec>) -> Self {
        self.parameters.push((name.into(), ty.into()));
        self
    }

    /// Sets the type of the result, which is otherwise `System.Void`.
    pub fn returns(self, ty: impl Into<TypeSpec>) -> Self {
        Self { result: Some(ty.into()), ..self }
    }

    /// Lets the method be given a body any number of times, by [`Builder::finish`](super::Builder::finish) or
    /// [`Method::replace`](crate::Method::replace). Such a method is never inlined.
    pub fn replaceable(self) -> Self {
        Self { is_replaceable: true, ..self }
    }
}

impl TypeSpec {
    /// The generic type with these type arguments.
    pub fn instantiate(self, arguments: impl IntoIterator<Item = impl Into<TypeSpec>>) -> Self {
        Self(Form::Instance(Box::new(self), arguments.into_iter().map(Into::into).collect()))
    }

    /// A one-dimensional array of this type.
    pub fn array(self) -> Self {
        Self(Form::Array(Box::new(self)))
    }

    /// The address of a variable of this type, as a `ref` parameter has it.
    pub fn by_ref(self) -> Self {
        Self(Form::ByRef(Box::new(self)))
    }
}

impl From<&Type> for TypeSpec {
    fn from(ty: &Type) -> Self {
        Self(Form::Loaded(ty.clone()))
    }
}

impl From<&str> for TypeSpec {
    fn from(name: &str) -> Self {
        Self(Form::Named(name.to_owned()))
    }
}
