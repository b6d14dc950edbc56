//! The derive macro of rgctx, which exports and documents it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, parse_macro_input, parse_quote};

/// Implements `Blittable` and `Struct` for a `#[repr(C)]` struct whose fields are blittable.
#[proc_macro_derive(Blittable)]
pub fn blittable(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(parse_macro_input!(input as DeriveInput)).unwrap_or_else(Error::into_compile_error).into()
}

fn has_fixed_layout(input: &DeriveInput) -> bool {
    let lists =
        input.attrs.iter().filter(|it| it.path().is_ident("repr")).flat_map(|it| it.meta.require_list());
    let mut words = lists.flat_map(|list| list.tokens.clone()).map(|word| word.to_string());
    words.any(|word| word == "C" || word == "transparent")
}

fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(
            &input.ident,
            "only a struct is blittable: pass an enum as its integer",
        ));
    };
    if !has_fixed_layout(&input) {
        return Err(Error::new_spanned(&input.ident, "a blittable struct needs #[repr(C)]"));
    }
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::rgctx::Blittable));
    }
    let fields = data.fields.iter().zip(data.fields.members()).map(|(field, member)| {
        let ty = &field.ty;
        quote! {
            (
                ::core::stringify!(#member),
                ::core::mem::offset_of!(Self, #member),
                <#ty as ::rgctx::Blittable>::layout(),
            )
        }
    });
    let (name, (generics, arguments, conditions)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #generics ::rgctx::Blittable for #name #arguments #conditions {
            fn layout() -> ::rgctx::derived::Layout {
                ::rgctx::derived::Layout::of_struct::<Self>(&[#(#fields),*])
            }
        }

        #[automatically_derived]
        impl #generics ::rgctx::Struct for #name #arguments #conditions {
            type Fields = ::rgctx::derived::Whole<Self>;

            fn from_fields(fields: Self::Fields) -> Self {
                fields.0
            }

            fn to_fields(&self) -> Self::Fields {
                ::rgctx::derived::Whole(*self)
            }
        }
    })
}
