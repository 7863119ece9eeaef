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


def _attributes(node: LexborNode) -> str:
    own = ((name, value or "") for name, value in node.attributes.items() if not name.startswith(MARK))
    return "".join(f' {name}="{value.translate(_ESCAPES)}"' for name, value in own)


def render_children(parent: LexborNode) -> str:
    """The markup inside a node."""
    pieces = []
    # Nodes to write and closing tags, with the next one last.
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
            if tag in VOID_TAGS:
                pieces.append(f"<{tag}{_attributes(node)}/>")
                continue
            pieces.append(f"<{tag}{_attributes(node)}>")
            # A parser drops the first line break in these, so one that is meant needs another before it.
            if tag in ("pre", "listing", "textarea") and children and (children[0].text_content or "").startswith("\n"):
                pieces.append("\n")
            pending.append(f"</{tag}>")
            pending += [node.text()] if tag in _RAW_TEXT_TAGS else reversed(children)
    return "".join(pieces)
