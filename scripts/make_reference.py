"""Generate docs/reference.md from the docstrings, and the manual's style field tables from the declarations.

python -m scripts.make_reference
"""

import re
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from pathlib import Path
from types import get_original_bases
from typing import NoReturn, get_args, get_origin

import griffe

from thruster_gl import BurstStyle, FlameStyle, LiveSparks, TrailStyle
from thruster_gl.api.properties import Handle, TypedProperty
from thruster_gl.camera.settings import Setting
from thruster_gl.config.base import Style

PROJECT_ROOT = Path(__file__).resolve().parent.parent
DOCS_DIRECTORY = PROJECT_ROOT / "docs"
PUBLIC_PACKAGES = ["thruster_gl", "thruster_gl.arcade", "thruster_gl.moderngl", "thruster_gl.headless"]
# These classes come first in their package, in this order. The others follow alphabetically.
LEADING_CLASSES = ["Fleet", "Thruster", "ThrusterGroup", "ThrusterList", "AttachedThruster", "AttachedGroup"]
PUBLIC_SPECIAL_METHODS = {"__len__", "__getitem__", "__iter__"}
# The fields of any other style class are listed in the reference.
FIELD_TABLE_PAGES = {FlameStyle: "styles.md", TrailStyle: "effects.md", BurstStyle: "effects.md"}

REFERENCE_INTRODUCTION = """# API reference

This page lists every public name. `python -m scripts.make_reference` generates it from the docstrings.
[Types](#types) explains the other names in the annotations."""


class ReferenceWriter:
    """Formats the public API as Markdown. Each `format_` method yields paragraphs."""

    def __init__(self) -> None:
        self.package = griffe.load("thruster_gl", search_paths=[PROJECT_ROOT], docstring_parser="google")
        self.class_name_by_member_path: dict[str, str] = {}  # where each inherited member was first listed
        self.used_type_names: set[str] = set()
        self.public_names: set[str] = set()

    def format_page(self) -> Iterator[str]:
        yield REFERENCE_INTRODUCTION
        for package_name in PUBLIC_PACKAGES:
            package = self.package.modules_collection[package_name]
            runtime_package = import_module(package_name)
            self.public_names.update(runtime_package.__all__)
            yield f"## {package_name}"
            yield from self.format_docstring(package)
            members = [package[name] for name in sorted(runtime_package.__all__, key=get_sort_key)]
            for member in members:
                yield f"### {member.name}"
                runtime_member = getattr(runtime_package, member.name)
                if member.is_class:
                    yield from self.format_class(member, runtime_member)
                else:
                    yield from self.format_module(member, runtime_member)
        yield from self.format_types()

    def format_class(self, public_class: griffe.Class, runtime_class: type) -> Iterator[str]:
        constructor = public_class.all_members.get("__init__")
        # A style's arguments are in its field table, and only the library creates handles.
        if issubclass(runtime_class, Style | Handle | LiveSparks):
            constructor = None
        if constructor:
            yield format_signature(constructor, public_class.name)
        elif issubclass(runtime_class, tuple):
            yield f"`{public_class.name}({', '.join(runtime_class._fields)})`"
        yield from self.format_docstring(public_class)
        if constructor and constructor.docstring:
            yield from self.format_docstring(constructor)

        members = get_public_members(public_class)
        if issubclass(runtime_class, Style):
            if page := FIELD_TABLE_PAGES.get(runtime_class):
                link = f"{page}#{runtime_class.kind}-fields"
                yield f"Its [fields]({link}) are keyword arguments and read-only attributes."
            else:
                yield "These fields are keyword arguments, read-only attributes, and the keys of its files."
                yield from format_field_tables(runtime_class, heading_level=4)
            members = [public_class["load"]]

        own_members = []
        repeated_names: dict[str, list[str]] = {}
        for member in members:
            class_name = self.class_name_by_member_path.setdefault(member.canonical_path, public_class.name)
            if class_name == public_class.name:
                own_members.append(member)
            else:
                repeated_names.setdefault(class_name, []).append(f"`{member.name}`")
        for class_name, names in repeated_names.items():
            yield f"It shares these members with [{class_name}](#{class_name.lower()}): {', '.join(names)}."
        yield from self.format_members(own_members, runtime_class, public_class.name)

    def format_module(self, module: griffe.Module, runtime_module: object) -> Iterator[str]:
        yield from self.format_docstring(module)
        members = [member for member in module.members.values() if member.is_public and not member.is_alias]
        self.public_names.update(member.name for member in members)
        yield from self.format_members(members, runtime_module, module.name)

    def format_members(self, members: list[griffe.Object], owner: object, owner_name: str) -> Iterator[str]:
        """List the attributes of a class or module, and then give each method or function a section."""
        attributes = [self.describe_attribute(member, owner) for member in members if member.is_attribute]
        if attributes:
            yield "Attributes:" if isinstance(owner, type) else "Constants:"
            yield "\n".join(attributes)
        for member in members:
            if member.is_attribute:
                continue
            yield f"#### `{owner_name}.{member.name}`"
            if member.is_class:
                yield from self.format_class(member, getattr(owner, member.name))
            else:
                yield format_signature(member, member.name)
                yield from self.format_docstring(member)

    def format_docstring(self, documented: griffe.Object) -> Iterator[str]:
        for section in require_docstring(documented).parsed:
            match section.kind.value:
                case "text":
                    yield from split_paragraphs(section.value)
                case "parameters" | "attributes" as kind:
                    yield f"{kind.capitalize()}:"
                    yield "\n".join(
                        self.describe_item(item.name, item.annotation, item.description)
                        for item in section.value
                    )
                case "returns":  # griffe takes each line of the description for a separate value
                    description = " ".join(item.description for item in section.value)
                    yield f"Returns {self.describe_type(documented.returns)}: {join_lines(description)}"
                case "raises":
                    for item in section.value:
                        yield f"Raises `{item.annotation}`: {join_lines(item.description)}"
                case kind:
                    sys.exit(f"The docstring of {documented.path} has an unsupported section: {kind}")

    def format_types(self) -> Iterator[str]:
        """Define the package's non-public types that the page names, directly or through another type."""
        definitions = {definition.name: definition for definition in iter_type_definitions(self.package)}
        items = {}
        while names := (self.used_type_names & definitions.keys()) - self.public_names - items.keys():
            for name in names:
                definition = definitions[name]
                description = definition.docstring.value if definition.docstring else ""
                if definition.is_type_alias:
                    type_text = str(definition.value)
                else:
                    fields = [member for member in definition.all_members.values() if member.is_attribute]
                    type_text = ", ".join(f"{field.name}: {field.annotation}" for field in fields)
                parameters = ", ".join(parameter.name for parameter in definition.type_parameters)
                title = f"{name}[{parameters}]" if parameters else name
                items[name] = self.describe_item(title, type_text, description)
        yield "## Types"
        yield "Each entry gives the definition of an alias, or the fields of a protocol, tuple or dictionary."
        yield "\n".join(items[name] for name in sorted(items))

    def describe_attribute(self, attribute: griffe.Attribute, owner: object) -> str:
        if attribute.is_alias:  # inherited
            attribute = attribute.final_target
        value = getattr(owner, attribute.name, None)
        if isinstance(value, TypedProperty):
            input_type, output_type, _ = get_property_types(getattr(value, "__orig_class__", type(value)))
            access = "Read-only." if input_type is NoReturn else f"Accepts {self.describe_type(input_type)}."
            return self.describe_item(attribute.name, output_type, f"{value.__doc__} {access}")
        description = require_docstring(attribute).value
        if isinstance(value, Setting):
            input_type, output_type = get_args(value.__orig_class__)
            if input_type != output_type:
                description += f" Accepts {self.describe_type(input_type)}."
            return self.describe_item(attribute.name, output_type, description)
        if isinstance(value, property):
            if value.fset is None:
                description += " Read-only."
            elif str(input_type := attribute.setter.parameters[1].annotation) != str(attribute.annotation):
                description += f" Accepts {self.describe_type(input_type)}."
        if isinstance(value, int | float):
            return f"- `{attribute.name}` = {value:,.0f}: {join_lines(description)}"
        type_name = "Mapping" if hasattr(value, "keys") else type(value).__name__
        return self.describe_item(attribute.name, attribute.annotation or type_name, description)

    def describe_item(self, name: str, annotation: object, description: str) -> str:
        return f"- `{name}` ({self.describe_type(annotation)}): {join_lines(description)}".removesuffix(": ")

    def describe_type(self, annotation: object) -> str:
        """Format a static or runtime type as inline code, and record the names that it uses."""
        text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
        text = re.sub(r"\b(?:thruster_gl|typing|collections)(?:\.[a-z_]+)*\.", "", text).replace("'", '"')
        self.used_type_names.update(re.findall(r"\w+", text))
        return f"`{text}`"


def get_sort_key(name: str) -> tuple[int, str]:
    return (LEADING_CLASSES.index(name) if name in LEADING_CLASSES else len(LEADING_CLASSES), name)


def get_public_members(public_class: griffe.Class) -> list[griffe.Object]:
    """Return the members that the package defines for a class, including inherited ones, by name."""
    listed_names = {
        item.name
        for section in require_docstring(public_class).parsed
        if section.kind.value == "attributes"
        for item in section.value
    }
    return [
        member
        for name, member in sorted(public_class.all_members.items())
        if (not name.startswith("_") or (name in PUBLIC_SPECIAL_METHODS and member.docstring))
        and name not in listed_names
        and not (member.is_function and str(member.returns) == "NoReturn")
    ]


def format_signature(function: griffe.Function, name: str) -> str:
    call = f"{name}({', '.join(iter_signature_parts(function))})"
    return f"`{call}`" if str(function.returns) == "None" else f"`{call} -> {function.returns}`"


def iter_signature_parts(function: griffe.Function) -> Iterator[str]:
    """Yield each parameter as it is written in a call, with its default but without its type."""
    is_keyword_only = False
    for parameter in function.parameters:
        if parameter.name in ("self", "cls") or str(parameter.annotation) == "Never":
            continue
        if parameter.kind is griffe.ParameterKind.keyword_only and not is_keyword_only:
            is_keyword_only = True
            yield "*"
        if parameter.kind is griffe.ParameterKind.var_keyword:
            yield f"**{parameter.name}"
        elif parameter.default is None:
            yield parameter.name
        else:
            yield f"{parameter.name}={parameter.default}".replace("'", '"')


def iter_type_definitions(module: griffe.Module) -> Iterator[griffe.Object]:
    """Yield every type alias, `NamedTuple`, `Protocol` and `TypedDict` in `module` and its submodules."""
    for member in module.members.values():
        if member.is_alias:
            continue
        if member.is_module:
            yield from iter_type_definitions(member)
        elif member.is_type_alias:
            yield member
        elif member.is_class:
            base_names = {str(base) for ancestor in (member, *member.mro()) for base in ancestor.bases}
            if base_names & {"NamedTuple", "Protocol", "TypedDict"}:
                yield member


def get_property_types(property_type: object) -> tuple[object, ...]:
    """Return the type arguments of `TypedProperty` for one of its possibly parameterized subclasses."""
    origin = get_origin(property_type) or property_type
    if origin is TypedProperty:
        return get_args(property_type)
    base = next(
        base for base in get_original_bases(origin) if issubclass(get_origin(base) or base, TypedProperty)
    )
    if parameters := getattr(base, "__parameters__", ()):
        arguments = dict(zip(origin.__type_params__, get_args(property_type), strict=True))
        base = base[*(arguments[parameter] for parameter in parameters)]
    return get_property_types(base)


def require_docstring(documented: griffe.Object) -> griffe.Docstring:
    return documented.docstring or sys.exit(f"{documented.path} is public, and has no docstring")


def join_lines(text: str) -> str:
    return " ".join(text.split())


def split_paragraphs(text: str) -> list[str]:
    return [join_lines(paragraph) for paragraph in text.split("\n\n")]


def format_field_default(value: object) -> str:
    """Format a value as it is written in a style file."""
    match value:
        case None | ():
            return "none"
        case bool():
            return str(value).lower()
        case (red, green, blue) if isinstance(red, int):
            return f'"#{red:02x}{green:02x}{blue:02x}"'
        case tuple():
            return f"[{', '.join(map(format_field_default, value))}]"
        case str():
            return f'"{value}"'
        case _:
            return f"{value:g}"


def format_field_tables(style_class: type[Style], heading_level: int = 3) -> Iterator[str]:
    """Yield a heading and a table for each section of a style's fields."""
    specs = style_class.get_field_specs()
    sections = list(dict.fromkeys(spec.section for spec in specs.values()))
    names = sorted(specs, key=lambda name: sections.index(specs[name].section))
    for section, section_names in groupby(names, key=lambda name: specs[name].section):
        rows = ["| Field | Default | Range | Meaning |", "|---|---|---|---|"]
        for name in section_names:
            spec = specs[name]
            default = format_field_default(spec.default)
            rows.append(f"| `{name}` | {default} | {spec.validator} | {spec.description} |")
        yield f"{'#' * heading_level} {section}"
        yield "\n".join(rows)


def generate_pages() -> dict[Path, str]:
    """Return the expected text of every page that is wholly or partly generated."""
    pages = {DOCS_DIRECTORY / "reference.md": "\n\n".join(ReferenceWriter().format_page()) + "\n"}
    for style_class, file_name in FIELD_TABLE_PAGES.items():
        path = DOCS_DIRECTORY / file_name
        start_marker = f"<!-- {style_class.kind} fields: generated by scripts/make_reference.py -->"
        end_marker = f"<!-- end of {style_class.kind} fields -->"
        before, rest = (pages.get(path) or path.read_text(encoding="utf-8")).split(start_marker)
        _, after = rest.split(end_marker)
        pages[path] = (
            before + "\n\n".join([start_marker, *format_field_tables(style_class), end_marker]) + after
        )
    return pages


def main() -> None:
    for path, text in generate_pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
