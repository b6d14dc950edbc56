//! What a `.config` file says about loading: private paths, other versions and places of assemblies, and the
//! names of native libraries. The class library reads the rest of the file for itself.
//!
//! As on Mono, a file that is not well formed counts as far as its first mistake.

use std::ops::RangeInclusive;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::metadata::{AssemblyName, Bytes, KeyToken};

type Version = [u16; 4];

#[derive(Default)]
pub struct Configuration {
    /// The folders of `<probing privatePath>`, with `;` between them.
    pub private_path: Option<String>,
    pub(in crate::loader) dependencies: Vec<Dependency>,
    native_names: Vec<NativeName>,
}

/// A `<dependentAssembly>`.
#[derive(Default)]
pub(in crate::loader) struct Dependency {
    pub name: String,
    pub culture: String,
    pub token: Option<KeyToken>,
    pub redirects: Vec<(RangeInclusive<Version>, Version)>,
    /// A URL or a path, and the version that is there.
    pub code_bases: Vec<(String, Option<Version>)>,
    pub refuses_publisher_policy: bool,
}

/// A `<dllmap>`, or a `<dllentry>` in one.
struct NativeName {
    /// After `i:`, case does not count.
    library: String,
    target: String,
    /// The one function that this is about, and its name in the target.
    function: Option<(String, String)>,
}

impl Configuration {
    /// Empty if the file cannot be read.
    pub(in crate::loader) fn read(path: &Path) -> Self {
        Bytes::read(path).map(|bytes| Self::parse(&decode(&bytes))).unwrap_or_default()
    }

    fn parse(text: &str) -> Self {
        let (mut reader, mut parser) = (Reader::from_str(text), Parser::default());
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => parser.start(&element),
                Ok(Event::End(element)) => parser.end(element.local_name().into_inner()),
                Ok(Event::Eof) | Err(_) => return parser.done,
                Ok(_) => {}
            }
        }
    }

    /// The library and the function that an import means here. Of two mappings, the later one holds.
    pub fn native_name<'a>(&'a self, library: &str, function: &'a str) -> Option<(&'a str, &'a str)> {
        let mut mappings = self.native_names.iter().rev().filter(|mapping| {
            let lenient = mapping.library.strip_prefix("i:");
            lenient.map_or(mapping.library == library, |name| name.eq_ignore_ascii_case(library))
        });
        for mapping in mappings.clone() {
            if let Some((_, renamed)) = mapping.function.as_ref().filter(|(name, _)| name == function) {
                return Some((&mapping.target, renamed));
            }
        }
        let whole =
            mappings.clone().find(|mapping| mapping.function.is_none()).or_else(|| mappings.next())?;
        Some((&whole.target, function))
    }
}

#[derive(Default)]
struct Parser {
    done: Configuration,
    is_in_binding: bool,
    is_in_dependency: bool,
    /// The library of the enclosing `<dllmap>`, if that is for this machine.
    library: Option<String>,
}

impl Parser {
    fn start(&mut self, element: &BytesStart<'_>) {
        let get = |name: &str| attribute(element, name);
        match element.local_name().into_inner() {
            "assemblyBinding" => self.is_in_binding = true,
            "probing" if self.is_in_binding => self.done.private_path = get("privatePath"),
            "dependentAssembly" if self.is_in_binding => {
                self.done.dependencies.push(Dependency::default());
                self.is_in_dependency = true;
            }
            "dllmap" => {
                self.library = get("dll").filter(|_| is_for_this_machine(element));
                if let Some((library, target)) = self.library.clone().zip(get("target")) {
                    self.done.native_names.push(NativeName { library, target, function: None });
                }
            }
            "dllentry" if is_for_this_machine(element) => {
                if let Some((library, name)) = self.library.clone().zip(get("name")) {
                    let target = get("dll").unwrap_or_else(|| library.trim_start_matches("i:").to_owned());
                    let function = Some((name.clone(), get("target").unwrap_or(name)));
                    self.done.native_names.push(NativeName { library, target, function });
                }
            }
            _ if self.is_in_dependency => {
                if let Some(dependency) = self.done.dependencies.last_mut() {
                    dependency.add(element);
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "assemblyBinding" => self.is_in_binding = false,
            "dependentAssembly" => self.is_in_dependency = false,
            "dllmap" => self.library = None,
            _ => {}
        }
    }
}

impl Dependency {
    fn add(&mut self, element: &BytesStart<'_>) {
        let get = |name: &str| attribute(element, name).unwrap_or_default();
        let version = |text: &str| AssemblyName::parse_version(text.trim());
        match element.local_name().into_inner() {
            "assemblyIdentity" => {
                self.name = get("name");
                self.token = KeyToken::parse(&get("publicKeyToken"));
                self.culture = get("culture");
                if self.culture.eq_ignore_ascii_case("neutral") {
                    self.culture.clear();
                }
            }
            "bindingRedirect" => {
                let old = get("oldVersion");
                let (first, last) = old.split_once('-').unwrap_or((&old, &old));
                if let [Some(first), Some(last), Some(new)] = [first, last, &get("newVersion")].map(version) {
                    self.redirects.push((first..=last, new));
                }
            }
            "codeBase" => self.code_bases.push((get("href"), version(&get("version")))),
            "publisherPolicy" => self.refuses_publisher_policy = get("apply") == "no",
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = element.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// Each condition is a list with commas, which a leading `!` negates.
fn is_for_this_machine(element: &BytesStart<'_>) -> bool {
    let (cpu, word_size) = (std::env::consts::ARCH.replace('_', "-"), usize::BITS.to_string());
    [("os", std::env::consts::OS), ("cpu", &cpu), ("wordsize", &word_size)].into_iter().all(|(name, own)| {
        attribute(element, name).is_none_or(|list| {
            list.trim_start_matches('!').split(',').any(|listed| listed.trim() == own)
                != list.starts_with('!')
        })
    })
}

/// UTF-16 of either order, which a byte order mark or the first `<` gives away, or else UTF-8.
fn decode(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, ..] | [b'<', 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, b'<', ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}
