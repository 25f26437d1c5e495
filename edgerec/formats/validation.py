"""Validates what was sent into a struct, by msgspec, and words its faults. A null counts as absent."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec.structs import FieldInfo, force_setattr

from edgerec.domain.errors import BadInput
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.formats.fields import Field, fields_within

S = TypeVar("S", bound=msgspec.Struct)
_field_at_fault = re.compile(r"(?:required field `|`\$\.)(\w+)").search
# No value fits a field that is not the sender's to set.
_NO_VALUE = Annotated[str, msgspec.Meta(min_length=1, max_length=0)]


class Validator(Generic[S]):
    """It validates into subclasses whose fields are narrowed. An instance then takes the plain class in place."""

    def __init__(self, kind: type[S], limits: Limits) -> None:
        self.kind, self._limits = kind, limits
        self._declared = msgspec.structs.fields(kind)
        internal = getattr(kind, "INTERNAL", ())
        self.fields = {each.name: _field(each, limits) for each in self._declared if each.name not in internal}
        self.required = [each.name for each in self._declared if each.required]
        self._valid = self._narrowed(lambda field, _: field.valid)

    def parse(self, given: Mapping[str, object]) -> S:
        """Passes over names that it does not know."""
        tidied = {}
        for name, value in given.items():
            if value is not None and (field := self.fields.get(name)):
                try:
                    if (tidy := field.tidy(value)) is not None:
                        tidied[name] = tidy
                except (BadInput, ValueError) as error:
                    raise BadInput(getattr(error, "kind", "bad field"), f"`{name}`: {error}") from None
        try:
            return self.convert(tidied)
        except msgspec.ValidationError as error:
            raise self._fault(str(error), given) from None

    def convert(self, tidied: Mapping[str, object]) -> S:
        """Raises msgspec's own error for a value that needs tidying, and for an unknown name."""
        parsed: S = msgspec.convert(tidied, self._valid, strict=False)
        force_setattr(parsed, "__class__", self.kind)
        return parsed

    def clean_type(self, *let_through: str) -> Any:
        """For decoding JSON in one pass. It takes only what `parse` would leave unchanged, and no publisher as "".

        The caller must clear the internal fields that it has `let_through`.
        """
        return self._narrowed(
            lambda field, declared: (
                (field.clean or field.valid) | None if declared.default is None else field.clean or field.valid
            ),
            let_through,
            publisher="",
        )

    def _narrowed(
        self, type_of: Callable[[Field, FieldInfo], object], let_through: tuple[str, ...] = (), **defaults: object
    ) -> Any:
        internal = dict.fromkeys(let_through, str | None)
        fields = [
            (
                each.name,
                type_of(self.fields[each.name], each)
                if each.name in self.fields
                else internal.get(each.name, _NO_VALUE),
                defaults.get(each.name, each.default),
            )
            for each in self._declared
        ]
        name, tag = self.kind.__name__, self.kind.__struct_config__.tag
        return msgspec.defstruct(name, fields, bases=(self.kind,), tag=tag, kw_only=True, forbid_unknown_fields=True)

    def _fault(self, message: str, given: Mapping[str, object]) -> BadInput:
        found = _field_at_fault(message)
        if not found:
            return BadInput("bad field", message)
        name = found[1]
        if "required field" in message:
            return values.missing_field(name)
        if "of length <=" in message:
            setting = self.fields[name].setting if "`str`" in message else self.fields[name].list_setting
            return values.over_limit(f"the length of `{name}`", setting, self._limits)
        return values.bad_field(name, given[name], self.fields[name].expected)


def validator(kind: type[S], limits: Limits) -> Validator[S]:
    return _cached(kind, limits)


_cached: Callable[[Any, Limits], Validator[Any]] = cache(Validator)


def _field(declared: FieldInfo, limits: Limits) -> Field:
    """A field that declares its own choices or constraints keeps them."""
    own, known = declared.type, fields_within(limits)
    if get_origin(own) is Literal:
        *most, last = get_args(own)
        return Field(own, f"{', '.join(most)} or {last}", own)
    if hasattr(own, "__metadata__"):
        return Field(own, own.__metadata__[0].description, own)
    if declared.name not in known and own not in (str, str | None):
        raise TypeError(f"`{declared.name}` needs constraints of its own, or a line in fields.py")
    return known.get(declared.name, known["article"])
