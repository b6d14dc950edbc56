//! The support assembly: what programs built for current .NET need beyond the class library.
//!
//! Only their references see it, and they see it first. Its types are found by name. Its methods are static, and
//! are grafted onto the library types that [`ADDITIONS`] names: each becomes a method of that type with the same
//! body, so no later layer knows the difference. The type does not list it, so neither does reflection.

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::assemblies::probe::is_framework;
use super::{Assembly, Loader, Method, MethodDef, Origin, Result, Signature, Type, TypeDef};
use crate::metadata::{Bytes, Image, TableId};

pub(super) const IMAGE: &[u8] = include_bytes!("../../support/rgctx.Support.dll");

/// The namespace of the classes in [`ADDITIONS`].
const NAMESPACE: &str = "Rgctx";

/// A library type's namespace and name, and the class that has more methods and nested types for it. A nested
/// type is named `Outer+Inner`.
const ADDITIONS: &[(&str, &str, &str)] = &[
    ("System", "ArgumentException", "ArgumentExceptionMembers"),
    ("System", "ArgumentNullException", "ArgumentNullExceptionMembers"),
    ("System", "ArgumentOutOfRangeException", "ArgumentOutOfRangeExceptionMembers"),
    ("System", "Array", "ArrayMembers"),
    ("System", "Char", "CharMembers"),
    ("System", "Console", "ConsoleMembers"),
    ("System", "Convert", "ConvertMembers"),
    ("System", "DateTime", "DateTimeMembers"),
    ("System", "Decimal", "DecimalMembers"),
    ("System", "Double", "DoubleMembers"),
    ("System", "Enum", "EnumMembers"),
    ("System", "Environment", "EnvironmentMembers"),
    ("System", "Int32", "Int32Members"),
    ("System", "Int64", "Int64Members"),
    ("System", "Math", "MathMembers"),
    ("System", "MathF", "MathFMembers"),
    ("System", "MemoryExtensions", "MemoryExtensionsMembers"),
    ("System", "ObjectDisposedException", "ObjectDisposedExceptionMembers"),
    ("System", "OperatingSystem", "OperatingSystemMembers"),
    ("System", "Random", "RandomMembers"),
    ("System", "ReadOnlySpan`1", "ReadOnlySpanMembers`1"),
    ("System", "Single", "SingleMembers"),
    ("System", "Span`1", "SpanMembers`1"),
    ("System", "String", "StringMembers"),
    ("System", "TimeSpan", "TimeSpanMembers"),
    ("System", "Type", "TypeMembers"),
    ("System.Collections.Concurrent", "ConcurrentDictionary`2", "ConcurrentDictionaryMembers`2"),
    ("System.Collections.Generic", "CollectionExtensions", "CollectionExtensionsMembers"),
    ("System.Collections.Generic", "Dictionary`2", "DictionaryMembers`2"),
    ("System.Collections.Generic", "Dictionary`2+KeyCollection", "KeyCollectionMembers`2"),
    ("System.Collections.Generic", "EqualityComparer`1", "EqualityComparerMembers`1"),
    ("System.Collections.Generic", "HashSet`1", "HashSetMembers`1"),
    ("System.Collections.Generic", "List`1", "ListMembers`1"),
    ("System.Collections.Generic", "SortedDictionary`2+KeyCollection", "SortedKeyCollectionMembers`2"),
    ("System.Collections.Generic", "SortedList`2", "SortedListMembers`2"),
    ("System.Collections.ObjectModel", "ReadOnlyCollection`1", "ReadOnlyCollectionMembers`1"),
    ("System.Diagnostics", "Debug", "DebugMembers"),
    ("System.Diagnostics", "Stopwatch", "StopwatchMembers"),
    ("System.IO", "File", "FileMembers"),
    ("System.IO", "Path", "PathMembers"),
    ("System.IO", "Stream", "StreamMembers"),
    ("System.IO", "StreamReader", "StreamReaderMembers"),
    ("System.IO", "StreamWriter", "StreamWriterMembers"),
    ("System.IO", "TextReader", "TextReaderMembers"),
    ("System.IO", "TextWriter", "TextWriterMembers"),
    ("System.Linq", "Enumerable", "EnumerableMembers"),
    ("System.Reflection", "MethodInfo", "MethodInfoMembers"),
    ("System.Runtime.CompilerServices", "RuntimeHelpers", "RuntimeHelpersMembers"),
    ("System.Runtime.CompilerServices", "Unsafe", "UnsafeMembers"),
    ("System.Security.Cryptography", "MD5", "MD5Members"),
    ("System.Security.Cryptography", "RandomNumberGenerator", "RandomNumberGeneratorMembers"),
    ("System.Security.Cryptography", "SHA256", "SHA256Members"),
    ("System.Text", "StringBuilder", "StringBuilderMembers"),
    ("System.Text.RegularExpressions", "Capture", "CaptureMembers"),
    ("System.Text.RegularExpressions", "GroupCollection", "GroupCollectionMembers"),
    ("System.Text.RegularExpressions", "Regex", "RegexMembers"),
    ("System.Threading", "CancellationTokenSource", "CancellationTokenSourceMembers"),
    ("System.Threading.Tasks", "Parallel", "ParallelMembers"),
    ("System.Threading.Tasks", "Task", "TaskMembers"),
    ("System.Threading.Tasks", "TaskCompletionSource`1", "TaskCompletionSourceMembers`1"),
    ("System.Threading.Tasks", "Task`1", "TaskMembers`1"),
    ("System.Threading.Tasks", "ValueTask", "ValueTaskMembers"),
];

#[derive(Default)]
pub(super) struct Support {
    assembly: OnceCell<&'static Assembly>,
    /// By the source of each, and whether it became an instance method.
    grafts: Mutex<HashMap<(&'static MethodDef, bool), &'static MethodDef>>,
}

/// Whether an assembly was built for .NET Core 2 or later. .NET Standard 1.x has versions of System.Runtime too.
pub(super) fn targets_current_dotnet(image: &Image<'_>) -> bool {
    let mut references = (1..=image.row_count(TableId::AssemblyRef)).flat_map(|row| image.reference(row));
    references.any(|reference| reference.name == "System.Runtime" && reference.version >= [4, 2, 0, 0])
}

impl Loader {
    /// The support assembly, which is loaded at its first use.
    pub fn support(&'static self) -> Result<&'static Assembly> {
        self.support
            .assembly
            .get_or_try_init(|| self.load_bytes_as(Bytes::Embedded(IMAGE), Origin::Support))
            .copied()
    }
}

impl Assembly {
    /// The type that this assembly gets in place of one of `assembly`.
    pub(super) fn added_type(
        &self,
        assembly: &str,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'static TypeDef>> {
        if self.sees_support && is_framework(assembly) {
            self.loader.support()?.defined_type(namespace, name)
        } else {
            Ok(None)
        }
    }

    /// The class that has this assembly's additions to `def`.
    pub(super) fn additions_to(&self, def: &TypeDef) -> Result<Option<&'static TypeDef>> {
        if !self.sees_support || !def.assembly.is_library {
            return Ok(None);
        }
        let row = ADDITIONS.iter().find(|&&(namespace, name, _)| {
            name.rsplit('+').eq(def.nesting().map(|def| def.name))
                && def.nesting().last().is_some_and(|outermost| outermost.namespace == namespace)
        });
        row.map(|(.., class)| self.loader.support()?.require_type(NAMESPACE, class)).transpose()
    }

    /// The added method of `parent` that a reference in this assembly means.
    pub(super) fn added_method(
        &self,
        parent: Type,
        name: &'static str,
        arity: usize,
        wanted: &Signature,
    ) -> Result<Option<Method>> {
        let Some(def) = parent.def() else { return Ok(None) };
        let Some(class) = self.additions_to(def)?.filter(|class| class.arity == def.arity) else {
            return Ok(None);
        };
        let mut as_static = Signature { has_this: false, ..wanted.clone() };
        if wanted.has_this {
            let this = def.as_seen_inside()?;
            as_static.params.insert(0, if this.is_value_type() { this.by_ref()? } else { this });
        }
        let own_name = if name == ".ctor" { "Constructor" } else { name };
        let Some(source) = class.methods()?.iter().find(|method| {
            (method.name, method.arity) == (own_name, arity)
                && method.flags.is_public()
                && method.signature().is_ok_and(|own| *own == as_static)
        }) else {
            return Ok(None);
        };
        let graft = source.graft(def, name, wanted)?;
        let graft = *self.loader.support.grafts.lock().entry((source, wanted.has_this)).or_insert(graft);
        graft.on(parent).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::loader::Library;
    use crate::metadata::flags::TypeFlags;

    #[test]
    fn the_table_pairs_every_class_of_additions_with_a_library_type() {
        let library = Library::Directory("/usr/lib/mono/4.5".into());
        let loader = Loader::new(crate::abi::Arena::leaked(), library, 0).unwrap();
        let support = loader.support().unwrap();
        for &(namespace, name, class) in ADDITIONS {
            let mut path = name.split('+');
            let outermost = loader.find_framework_type(namespace, path.next().unwrap()).unwrap().expect(name);
            let extended = path.fold(outermost, |outer, inner| {
                outer.nested_types().unwrap().into_iter().find(|def| def.name == inner).expect(name)
            });
            assert_eq!(support.require_type(NAMESPACE, class).unwrap().arity, extended.arity, "{class}");
        }
        let defs = (1..=support.image.row_count(TableId::TypeDef)).map(|row| support.type_def(row).unwrap());
        let classes = defs.filter(|def| def.namespace == NAMESPACE && def.flags.contains(TypeFlags::PUBLIC));
        assert_eq!(classes.count(), ADDITIONS.len());
    }
}
