import jinja2
import pytest

COMPILED = {}


@pytest.fixture(scope="module", autouse=True)
def compile_each_template_once():
    """copier compiles every template and every file name anew for each plugin, which is half the time of `new`."""
    compile_template = jinja2.Environment.compile

    def compile_once(environment, source, *args):
        settings = environment.trim_blocks, environment.lstrip_blocks, environment.keep_trailing_newline
        key = (source, args, settings)
        if key not in COMPILED:
            COMPILED[key] = compile_template(environment, source, *args)
        return COMPILED[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "compile", compile_once)
        yield
