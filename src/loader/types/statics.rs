//! Where static fields lie. The VM gives each instantiation its own blocks with this layout.

use crate::loader::{Field, Layout, Result, StaticPlace, Statics, Type, TypeDef};
use crate::metadata::flags::FieldFlags;

impl Type {
    pub fn statics(self) -> Result<&'static Statics> {
        self.statics.get_or_try_init(|| match (self.erased()?, self.def()) {
            (erased, _) if erased != self => erased.statics(),
            (_, Some(def)) => Ok(self.loader.arena.alloc(self.lay_out_statics(def)?)),
            (_, None) => Ok(self.loader.arena.alloc(Statics::default())),
        })
    }

    fn lay_out_statics(self, def: &'static TypeDef) -> Result<Statics> {
        let mut statics = Statics::default();
        for field in def.fields()? {
            let append = |block: &mut Layout| {
                let value = field.ty_for_layout()?.substitute(self.generics())?.value_layout()?;
                block.append(value, value.natural_align()).ok_or_else(|| self.too_large())
            };
            statics.places.push(if !field.is_static() || field.flags.contains(FieldFlags::LITERAL) {
                StaticPlace::None
            } else if field.flags.contains(FieldFlags::HAS_RVA) {
                StaticPlace::Image
            } else if def.assembly.image.attribute(field.token, "System", "ThreadStaticAttribute")?.is_some()
            {
                StaticPlace::PerThread(append(&mut statics.per_thread)?)
            } else {
                StaticPlace::Shared(append(&mut statics.shared)?)
            });
        }
        Ok(statics)
    }
}

impl Field {
    pub fn static_place(self) -> Result<StaticPlace> {
        Ok(self.owner.statics()?.places[self.def.index])
    }
}
