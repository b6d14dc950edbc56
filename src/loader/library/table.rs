//! Tables of well-known types, fields and methods: how one is declared, and how a runtime resolves its rows.
//!
//! A row is a constant. A runtime looks it up by name at its first use, and by its number from then on. So a row
//! that a library lacks is an error only where it is used.

use once_cell::race::OnceRef;

use crate::loader::{
    Assembly, Field, LoadError, Loader, Method, MethodData, MethodDef, Result, Type, TypeDef,
};

/// Declares a table, as its name and the list `ALL`, with a constant and a module for each class:
///
/// ```text
/// "Namespace" in "Assembly" { Class = "Its`1" [field, other = "its name"] { Method(String, _), new() }; }
/// ```
///
/// The assembly is the core unless one is given, and a nested class is `"Outer+Inner"`. A parameter is the simple
/// name of its type, or `_` for any. `new` is a constructor. A member may be inherited.
macro_rules! table {
    ($table:ident: $($namespace:literal $(in $assembly:literal)? {$(
        $class:ident $(= $class_name:literal)?
        $([$($field:ident $(= $field_name:literal)?),* $(,)?])?
        $({$($method:ident($($param:tt),*)),* $(,)?})?;
    )*})*) => {
        #[allow(clippy::upper_case_acronyms, non_camel_case_types)]
        enum Row { $($($class,)*)* }

        pub const ALL: &[$crate::loader::KnownType] = &[$($($class,)*)*];

        $($crate::loader::library::table::table! {
            @classes $table ($namespace, $crate::loader::library::table::table!(@or $($assembly)? ""))
            $($class $crate::loader::library::table::table!(@or $($class_name)? stringify!($class)),
                [$($($field $crate::loader::library::table::table!(@or $($field_name)? stringify!($field)),)*)?]
                [$($($method($($param)*))*)?])*
        })*
    };
    (@classes $table:ident $home:tt $(
        $class:ident $name:expr, [$($field:ident $field_name:expr,)*] [$($method:ident($($param:tt)*))*]
    )*) => {$(
        pub const $class: $crate::loader::KnownType =
            $crate::loader::library::table::KnownType(&$crate::loader::library::table::Class {
                table: $crate::loader::library::table::Table::$table,
                row: Row::$class as usize,
                namespace: $home.0,
                assembly: $home.1,
                name: $name,
                fields: &[$($field_name),*],
                methods: &[$((stringify!($method), &[$(stringify!($param)),*])),*],
            });

        pub mod $class {
            #[allow(clippy::enum_variant_names, dead_code, non_camel_case_types)]
            enum Fields { $($field),* }
            #[allow(clippy::enum_variant_names, dead_code, non_camel_case_types)]
            enum Methods { $($method),* }

            $(pub const $field: $crate::loader::KnownField =
                $crate::loader::KnownField { class: super::$class, index: Fields::$field as usize };)*
            $(pub const $method: $crate::loader::KnownMethod =
                $crate::loader::KnownMethod { class: super::$class, index: Methods::$method as usize };)*
        }
    )*};
    (@or $given:literal $default:expr) => { $given };
    (@or $default:expr) => { $default };
}
pub(super) use table;

#[derive(Clone, Copy)]
pub enum Table {
    /// What every library has.
    Common,
    /// What the [description](super::description::Description::known) lists.
    Own,
}

/// A row of a table.
pub struct Class {
    pub table: Table,
    pub row: usize,
    /// Empty for the core.
    pub assembly: &'static str,
    pub namespace: &'static str,
    pub name: &'static str,
    pub fields: &'static [&'static str],
    pub methods: &'static [(&'static str, &'static [&'static str])],
}

/// A type of the class library. A generic one resolves to its definition.
#[derive(Clone, Copy)]
pub struct KnownType(pub(super) &'static Class);

#[derive(Clone, Copy)]
pub struct KnownField {
    pub class: KnownType,
    pub(super) index: usize,
}

#[derive(Clone, Copy)]
pub struct KnownMethod {
    pub class: KnownType,
    pub(super) index: usize,
}

/// A row of a table, which stands for one of the loader's records.
pub trait Known: Copy {
    type Record;

    fn resolve(self, loader: &'static Loader) -> Result<Self::Record>;
}

/// Where an instance field lies, and what it holds.
pub struct FieldPlace {
    owner: Type,
    /// The number of the owner's ancestors.
    depth: usize,
    pub offset: u32,
    pub size: u32,
    pub has_references: bool,
}

/// What a runtime has resolved, for each row of each table.
pub struct Resolved([Box<[OnceRef<'static, Members>]>; 2]);

struct Members {
    def: &'static TypeDef,
    ty: Type,
    fields: Box<[(OnceRef<'static, Field>, OnceRef<'static, FieldPlace>)]>,
    methods: Box<[OnceRef<'static, MethodData>]>,
}

fn cells<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

impl Resolved {
    pub fn new(common: &[KnownType], own: &[KnownType]) -> Self {
        Self([cells(common.len()), cells(own.len())])
    }
}

impl KnownType {
    /// Whether `ty` is this class of the core, or an instantiation of it. Nothing is loaded to tell.
    pub fn is(self, ty: Type) -> bool {
        ty.is(self.0.namespace, self.0.name)
    }

    pub fn instantiate(self, loader: &'static Loader, args: &[Type]) -> Result<Type> {
        self.members(loader)?.def.instantiate(args)
    }

    #[inline]
    fn members(self, loader: &'static Loader) -> Result<&'static Members> {
        let cell = &loader.known.0[self.0.table as usize][self.0.row];
        cell.get().map_or_else(|| loader.cached(cell, || self.look_up(loader)), Ok)
    }

    #[cold]
    fn look_up(self, loader: &'static Loader) -> Result<Members> {
        let Class { namespace, name, fields, methods, .. } = self.0;
        let missing = || LoadError::type_load(format!("Could not load type '{namespace}.{name}'."));
        let mut path = name.split('+');
        let assembly = self.assembly(loader).ok_or_else(missing)?;
        let mut def = assembly.require_type(namespace, path.next().unwrap_or(name))?;
        for inner in path {
            def = def.nested_types()?.into_iter().find(|def| def.name == inner).ok_or_else(missing)?;
        }
        Ok(Members { def, ty: def.as_type()?, fields: cells(fields.len()), methods: cells(methods.len()) })
    }

    /// An assembly other than the core is named only by the bindings that it calls, so it has been loaded.
    fn assembly(self, loader: &'static Loader) -> Option<&'static Assembly> {
        match self.0.assembly {
            "" => Some(loader.core()),
            name => loader.assemblies().into_iter().find(|it| it.is_library && it.name.name == name),
        }
    }
}

impl Known for KnownType {
    type Record = Type;

    #[inline]
    fn resolve(self, loader: &'static Loader) -> Result<Type> {
        Ok(self.members(loader)?.ty)
    }
}

impl KnownField {
    pub fn name(self) -> &'static str {
        self.class.0.fields[self.index]
    }

    /// Where the field is in an instance of `ty`. It fails unless `ty` is the field's class or extends it.
    #[inline]
    pub fn place_in(self, ty: Type) -> Result<&'static FieldPlace> {
        let cell = &self.class.members(ty.loader)?.fields[self.index].1;
        let place = cell.get().map_or_else(|| ty.loader.cached(cell, || self.locate(ty.loader)), Ok)?;
        if ty == place.owner || ty.ancestors()?.get(place.depth) == Some(&place.owner) {
            Ok(place)
        } else {
            Err(ty.missing_field(self.name()))
        }
    }

    #[cold]
    fn locate(self, loader: &'static Loader) -> Result<FieldPlace> {
        let field = self.resolve(loader)?;
        if field.def.is_static() {
            return Err(self.unexpected(field.owner));
        }
        let layout = field.value_layout()?;
        Ok(FieldPlace {
            owner: field.owner,
            depth: field.owner.ancestors()?.len(),
            offset: field.offset()?,
            size: layout.size,
            has_references: !layout.references.is_empty(),
        })
    }

    /// The error for a field of `ty` that is of another kind than its user takes it for.
    #[cold]
    pub fn unexpected(self, ty: Type) -> LoadError {
        ty.unloadable(&format!("its field '{}' is not what the runtime expects", self.name()))
    }
}

impl Known for KnownField {
    type Record = Field;

    fn resolve(self, loader: &'static Loader) -> Result<Field> {
        let members = self.class.members(loader)?;
        loader.cached(&members.fields[self.index].0, || members.ty.field(self.name())).copied()
    }
}

impl Known for KnownMethod {
    type Record = Method;

    fn resolve(self, loader: &'static Loader) -> Result<Method> {
        let members = self.class.members(loader)?;
        let look_up = || {
            let (name, params) = self.class.0.methods[self.index];
            let name = if name == "new" { ".ctor" } else { name };
            let found = members.ty.find_method(name, |def| takes(def, params))?;
            found.map(Method::data).ok_or_else(|| members.ty.missing_method(name))
        };
        members.methods[self.index].get_or_try_init(look_up).map(Method::from)
    }
}

fn takes(method: &MethodDef, params: &[&str]) -> bool {
    let fits = |(ty, &name): (&Type, &&str)| name == "_" || ty.def().is_some_and(|def| def.name == name);
    method
        .signature()
        .is_ok_and(|own| own.params.len() == params.len() && own.params.iter().zip(params).all(fits))
}
