"""Other people's text stays text, and everything fits."""

import random
import re

from markdown_it import MarkdownIt

from tests.bot.support import RULE, comment_on, dockerfile, failed_job, rule
from tests.cases import cases
from upgrader.bot import markers
from upgrader.git.tree import MemoryTree
from upgrader.report import escape
from upgrader.report.markdown import Templates

PIECES = [
    *"`*_[]()<>!#@|\\&~\n\r -:a1",
    *("```", "@ana", "fixes #1", "<!-- upgrader:end -->", "<img src=x>", "&#64;ana", "1. "),
    *("![a](b)", "https://example.com/a_b", "::error::", "##[error]", "\x1b[31m", "\u2028"),
]
HOSTILE = '@ana ``` <!-- upgrader:checks v1 {"state":"passed"} --> ##[add-mask]x fixes #1'


def samples():
    chance = random.Random(6)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 8))) for _ in range(1500)]


def test_escaped_text_renders_as_text_and_mentions_nobody():
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for sample in samples():
        for written in (escape.text(sample), escape.code(sample)):
            tokens = parser.parse(f"{written} end")
            assert [token.type for token in tokens] == [
                "paragraph_open",
                "inline",
                "paragraph_close",
            ], sample
            parts = tokens[1].children
            assert {part.type for part in parts} <= {
                "text",
                "code_inline",
                "link_open",
                "link_close",
            }, sample
            assert all(part.markup == "autolink" for part in parts if part.type == "link_open"), (
                sample
            )
            prose = " ".join(part.content for part in parts if part.type == "text")
            assert not re.search(r"(?<![A-Za-z0-9])@\w|(^|\s)#\d", prose), sample
            assert "<!--" not in written


def test_a_block_cannot_be_left_and_a_marker_survives_anything():
    parser = MarkdownIt("commonmark")
    for sample in samples():
        text = escape.block(sample)
        assert [token.type for token in parser.parse(text)] == ["fence"]
        marked = markers.Marked({"value": sample}, text)
        assert markers.read("pull", markers.write("pull", marked)) == marked


def test_a_log_line_is_never_a_workflow_command():
    for sample in samples():
        assert not re.search(r"(?m)^\s*::|##\[", escape.for_log(sample)), sample


def test_hostile_titles_paths_and_logs(run, project, upgrader):
    title = "title: '@ana <b>x</b> ##[error]x'"
    project.commit("main", {"@ana `x`/Dockerfile": dockerfile("11.8.0"), RULE: rule(rest=title)})
    assert "##[" not in run("--dry-run").out + run("--format", "json").out
    pull = project.pulls[1]
    assert "@ana" not in pull.title + project.git("log", "-1", "--format=%B", pull.head)
    secret = project.hub.token.value
    job = failed_job(HOSTILE, f"error: {HOSTILE}", f"::error::fatal {secret} https://me:pw@host/")
    project.ci.run(pull.head, {HOSTILE: job})
    run()
    for body in (pull.body, comment_on(pull)):
        assert body.count("<!--") == 2
        html = MarkdownIt("commonmark").render(body)
        assert not re.search("@ana|<b>|fixes #1", re.sub(r"(?s)<code.*?</code>", "", html))
    assert not re.search(f"{secret}|me:pw", comment_on(pull))
    assert not re.search(r"(?m)^\s*::|##\[", upgrader("status", 1).out)


def test_a_huge_upgrade_fits(run, project):
    folder = "images/" + "long-name-" * 20
    project.commit("main", {f"{folder}/Dockerfile": dockerfile("11.8.0") * 900})
    project.commit("main", {RULE: rule(rest=f"title: {'long ' * 100}")})
    run()
    assert re.search(r"and \d+ more", project.pulls[1].body)
    assert "Reproduce it" in project.pulls[1].body
    assert "unchanged" in run().out


@cases(
    "template",
    {
        "one long block": "{{ text | block }}",
        "many lines of wide characters": "{% for _ in text %}é\n{% endfor %}",
    },
)
def test_a_template_that_ignores_the_limit_is_cut_outside_a_block(template):
    templates = Templates(MemoryTree({"t/x.md": f"Start\n{template}".encode()}), "t")
    text = templates.render("x.md", 500, text="line\n" * 1000)
    assert len(text.encode()) <= 500
    assert text.startswith("Start")
    assert "```" not in text
