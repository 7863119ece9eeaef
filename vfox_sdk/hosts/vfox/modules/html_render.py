"""Write nodes back as markup, as Go's `html.Render` does."""

import re

from selectolax.lexbor import LexborNode

from .selectors import MARK

VOID_TAGS = frozenset("area base br col embed hr img input keygen link meta param source track wbr".split())
_RAW_TEXT_TAGS = frozenset("iframe noembed noframes noscript plaintext script style xmp".split())
_ESCAPES = str.maketrans({"&": "&amp;", "'": "&#39;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "\r": "&#13;"})


def _children(node: LexborNode) -> list[LexborNode]:
    children, child = [], node.first_child
    while child is not None:
        children.append(child)
        child = child.next
    return children


def render_children(parent: LexborNode) -> str:
    pieces = []
    pending: list[LexborNode | str] = [*reversed(_children(parent))]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            pieces.append((node.text_content or "").translate(_ESCAPES))
        elif node.is_comment_node:
            comment = (node.html or "")[4:-3].replace("&", "&amp;")
            pieces.append(f"<!--{re.sub('(?<![^!-])>', '&gt;', comment)}-->")
        elif node.is_element_node:
            tag, children = node.tag, _children(node)
            attributes = "".join(
                f' {name}="{(value or "").translate(_ESCAPES)}"'
                for name, value in node.attributes.items()
                if not name.startswith(MARK)
            )
            pieces.append(f"<{tag}{attributes}{'/' * (tag in VOID_TAGS)}>")
            if tag in ("pre", "listing", "textarea") and children and (children[0].text_content or "").startswith("\n"):
                pieces.append("\n")
            if tag not in VOID_TAGS:
                pending += [f"</{tag}>", *([node.text()] if tag in _RAW_TEXT_TAGS else reversed(children))]
    return "".join(pieces)
