//! Cultures. Whatever the locale, the current one is the invariant culture.
//!
//! A named culture gets its identity from here. That is enough for resources, and for the library's own rules of
//! casing and sorting. Its formats of numbers and dates are not in Mono's library, so the calls that would fetch
//! them have no bindings.

use lcid::LanguageId;

use crate::icalls::binding::{Class, bindings};
use crate::loader::mono;
use crate::vm::{Array, Object, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Globalization.CultureInfo" {
        "get_current_locale_name()" => |_: &Thread| None::<Str>,
        "internal_get_cultures(bool, bool, bool)" => list,
        "construct_internal_locale_from_name(string)" =>
            |thread: &Thread, this: Object, name: Str| identify(thread, this, by_name(&name.to_string())),
        "construct_internal_locale_from_lcid(int32)" =>
            |thread: &Thread, this: Object, number: u32| identify(thread, this, number.try_into().ok()),
    }
    // This asks at once for the formats of times. Only a `DateTimeFormatInfo` reads them, after those of dates.
    "System.Globalization.CultureData" {
        "fill_culture_data(int32)" => |_: &Thread| (),
    }
};

const INVARIANT: u32 = 0x7f;

/// The library's number for the Gregorian calendar.
const GREGORIAN: i32 = 0x101;

/// `CultureInfo.Data`.
#[derive(Clone, Copy)]
#[repr(C)]
struct TextData {
    ansi: u32,
    /// The EBCDIC, Mac and OEM code pages.
    other_pages: [u32; 3],
    is_right_to_left: bool,
    list_separator: u8,
}

const fn text_data(ansi: u32) -> TextData {
    TextData {
        ansi,
        other_pages: [37, 10000, 437],
        is_right_to_left: matches!(ansi, 1255 | 1256),
        list_separator: b',',
    }
}

/// For each ANSI code page, and first for none. The rest is the invariant culture's.
#[rustfmt::skip]
static TEXT_DATA: [TextData; 15] = [
    text_data(0), text_data(874), text_data(932), text_data(936), text_data(949), text_data(950), text_data(1250),
    text_data(1251), text_data(1252), text_data(1253), text_data(1254), text_data(1255), text_data(1256),
    text_data(1257), text_data(1258),
];

/// The culture with this name, in any case.
fn by_name(name: &str) -> Option<&'static LanguageId> {
    let spell = |(index, part): (usize, &str)| match (index, part.len()) {
        (1.., 2) => part.to_ascii_uppercase(),
        (1.., 4) if part.is_ascii() => part[..1].to_ascii_uppercase() + &part[1..],
        _ => part.to_owned(),
    };
    let name = match name.to_ascii_lowercase().as_str() {
        "zh-chs" => "zh-Hans".into(),
        "zh-cht" => "zh-Hant".into(),
        name => name.split('-').enumerate().map(spell).collect::<Vec<_>>().join("-"),
    };
    name.as_str().try_into().ok()
}

/// The culture whose resources are tried next, unless that is the invariant one.
fn parent(culture: &LanguageId) -> Option<&'static LanguageId> {
    match culture.name {
        "zh-CN" | "zh-SG" => by_name("zh-Hans"),
        "zh-HK" | "zh-MO" | "zh-TW" => by_name("zh-Hant"),
        name => name.rmatch_indices('-').find_map(|(end, _)| by_name(&name[..end])),
    }
}

/// A neutral culture has none.
fn territory(culture: &LanguageId) -> Option<&'static str> {
    let is_region = |part: &&str| part.len() == 2 || part.starts_with(|first: char| first.is_ascii_digit());
    culture.name.split('-').skip(1).find(is_region)
}

/// The cultures that have numbers of their own. The library puts the invariant one in place of a first null.
fn list(thread: &Thread, wants_neutral: bool, wants_specific: bool) -> Result<Array<'_>> {
    const CUSTOM: u32 = 0x1000;
    let numbers = (1..0x8000).filter(|number| ![INVARIANT, CUSTOM].contains(number));
    let all = numbers.filter_map(|number| <&LanguageId>::try_from(number).ok());
    let wanted = all.filter(|it| if territory(it).is_some() { wants_specific } else { wants_neutral });
    let mut cultures = if wants_neutral { vec![None] } else { Vec::new() };
    cultures.extend(wanted.filter_map(|it| by_name(it.name)).map(Some));
    let class = thread.known(mono::CultureInfo)?;
    let constructor = thread.known(mono::CultureInfo::new)?;
    thread.vector_of(class, &cultures, |culture| {
        culture.map(|it| thread.construct(constructor, &[&thread.new_string(it.name)?])).transpose()
    })
}

/// Fills in a `CultureInfo`, and says whether there is such a culture.
fn identify(thread: &Thread, this: Object, culture: Option<&'static LanguageId>) -> Result<bool> {
    let Some(culture) = culture else { return Ok(false) };
    let parent = parent(culture);
    for (field, text) in [
        (mono::CultureInfo::m_name, Some(culture.name)),
        (mono::CultureInfo::englishname, Some(culture.english_name)),
        (mono::CultureInfo::nativename, Some(culture.english_name)),
        (mono::CultureInfo::iso2lang, Some(culture.iso639_two_letter)),
        (mono::CultureInfo::iso3lang, Some(culture.iso639_three_letter)),
        (mono::CultureInfo::win3lang, Some(culture.windows_three_letter)),
        (mono::CultureInfo::territory, territory(culture)),
    ] {
        let text = text.map(|text| thread.new_string(text)).transpose()?;
        this.set(thread, field, text)?;
    }
    for (field, number) in [
        (mono::CultureInfo::cultureID, culture.lcid as i32),
        (mono::CultureInfo::parent_lcid, parent.map_or(INVARIANT, |parent| parent.lcid) as i32),
        (mono::CultureInfo::default_calendar_type, GREGORIAN),
    ] {
        this.set(thread, field, number)?;
    }
    let page = culture.ansi_code_page.map_or(0, u32::from);
    let data = TEXT_DATA.iter().find(|data| data.ansi == page).unwrap_or(&TEXT_DATA[0]);
    this.set(thread, mono::CultureInfo::textinfo_data, std::ptr::from_ref(data).expose_provenance())?;
    // The library would look for the parent by its number, which many cultures have in common.
    if let Some(parent) = parent {
        let constructor = thread.known(mono::CultureInfo::new)?;
        let parent = thread.construct(constructor, &[&thread.new_string(parent.name)?])?;
        this.set(thread, mono::CultureInfo::parent_culture, Some(parent))?;
    }
    Ok(true)
}
