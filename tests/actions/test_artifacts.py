"""Artifacts across version 4: names, downloads, hidden files and build records."""

from textwrap import dedent

from tests.actions.harness import CI, job, upgrade, workflow
from tests.cases import cases

RULE = "actions/upload-artifact@v4"


def pipeline(matrix, upload, download="{name: dist, path: out}", condition="always()"):
    return workflow(f"""
        build:
          runs-on: ubuntu-24.04
          strategy:
            matrix: {matrix}
          steps:
            - uses: actions/upload-artifact@v3
              if: {condition}
              with:
                name: {upload}
                path: dist
        publish:
          runs-on: ubuntu-24.04
          needs: build
          steps:
            - uses: actions/download-artifact@v3
              with: {download}
    """)


@cases(
    ("matrix", "name", "condition"),
    {
        "a matrix of one row": ("{py: [a]}", "dist", "always()"),
        "the name holds the axis": ("{py: [a, b]}", "dist-${{ matrix.py }}", "always()"),
        "the axis in capitals, beside one with one value": (
            "{py: [a, b], os: [c]}",
            "dist-${{ matrix.PY }}",
            "always()",
        ),
        "a condition picks one row": (
            "{py: [a, b]}",
            "dist",
            "matrix.py == 'a' && github.ref != 'x'",
        ),
        "a negated function picks one row": (
            "{py: [a, b]}",
            "dist",
            "${{ !startsWith(matrix.py, 'b') }}",
        ),
        "an included key picks one row": (
            "{py: [a, b], include: [{py: a, publish: true}]}",
            "dist",
            "matrix.publish",
        ),
        "an exclusion leaves one row": ("{py: [a, b], exclude: [{py: a}]}", "dist", "always()"),
        "the name holds the job's index": (
            "{py: [a, b]}",
            "dist-${{ strategy.job-index }}",
            "always()",
        ),
        "the name is known only at run time": (
            "{py: [a, b]}",
            "${{ env.SET_BY_A_SCRIPT }}",
            "always()",
        ),
        "the name holds a nested value": (
            "{host: [{arch: a}, {arch: b}]}",
            "dist-${{ matrix.host.arch }}",
            "always()",
        ),
        "a computed matrix whose value is in the name": (
            "${{ fromJSON(vars.ROWS) }}",
            "dist-${{ matrix.py }}",
            "always()",
        ),
        "the upload overwrites": (
            "{py: [a, b]}",
            "dist\n                overwrite: true",
            "always()",
        ),
    },
)
def test_names_that_are_unique_stay(matrix, name, condition):
    text = pipeline(matrix, name, condition=condition)
    outcome = upgrade(text, RULE)
    assert (outcome.text, outcome.codes) == (text.replace("@v3", "@v4"), [])


@cases(
    ("matrix", "suffix"),
    {
        "only the axes that vary": (
            "{os: [a, b], one: [x], py: [c, d]}",
            "${{ matrix.os }}-${{ matrix.py }}",
        ),
        "one included key tells the rows apart": (
            "{include: [{os: a, cc: x}, {os: b, cc: y}]}",
            "${{ matrix.os }}",
        ),
        "values that no name may hold": (
            "{image: ['org/a:1', 'org/b:1']}",
            "${{ strategy.job-index }}",
        ),
        "rows with different keys": ("{include: [{os: a}, {cc: x}]}", "${{ strategy.job-index }}"),
        "a computed matrix": ("${{ fromJSON(vars.ROWS) }}", "${{ strategy.job-index }}"),
    },
)
def test_a_matrix_gets_unique_names_and_the_download_merges_them(matrix, suffix):
    outcome = upgrade(pipeline(matrix, "dist"), RULE)
    merged = "{pattern: dist-*, path: out, merge-multiple: true}"
    assert outcome.text == pipeline(matrix, f"dist-{suffix}", merged).replace("@v3", "@v4")
    assert outcome.codes == []


def test_only_the_missing_axis_is_added():
    text = pipeline("{os: [a, b], py: [c, d]}", "w-${{ matrix.os }}", "{name: w-a}")
    outcome = upgrade(text, RULE)
    assert "name: w-${{ matrix.os }}-${{ matrix.py }}\n" in outcome.text
    assert "{pattern: w-a-*, merge-multiple: true}" in outcome.text


def test_jobs_that_share_the_default_name():
    text = workflow("""
        linux:
          runs-on: ubuntu-24.04
          steps:
            - uses: actions/upload-artifact@v3
              with:
                path: dist%s
        windows:
          runs-on: windows-2022
          steps:
            - {uses: actions/upload-artifact@v3, with: {path: dist%s}}
        publish:
          runs-on: ubuntu-24.04
          steps:
            - uses: actions/download-artifact@v3%s
            - run: ls artifact
    """)
    inputs = ("path: artifact", "pattern: artifact-*", "merge-multiple: true")
    merged = "\n        with:" + "".join(f"\n          {line}" for line in inputs)
    names = ("\n          name: artifact-linux", ", name: artifact-windows")
    outcome = upgrade(text % ("", "", ""), "actions/download-artifact@v4")
    assert outcome.text == text.replace("@v3", "@v4") % (*names, merged)


def upload(name, more=""):
    return f"- {{uses: actions/upload-artifact@v3, with: {{name: {name}, path: x}}{more}}}\n"


def test_the_pattern_takes_no_other_artifact():
    text = upgrade(pipeline("{py: [a, b]}", "dist") + "      " + upload("dist-docs"), RULE).text
    assert "name: dist-part-${{ matrix.py }}\n" in text
    assert "pattern: dist-part-*," in text
    assert "name: dist-docs," in text


def test_steps_that_exclude_each_other_keep_their_name():
    steps = upload("a", ", if: github.ref == 'x'") + upload("a", ", if: github.ref != 'x'")
    outcome = upgrade(job(steps), RULE)
    assert (outcome.text, outcome.codes) == (job(steps).replace("@v3", "@v4"), [])


def test_an_artifact_that_is_downloaded_and_uploaded_again_is_asked_about():
    text = pipeline("{py: [a]}", "dist") + "      " + upload("dist")
    outcome = upgrade(text, RULE)
    assert (outcome.text, outcome.codes) == (text.replace("@v3", "@v4"), ["artifact-names"])


def test_a_reusable_workflow_s_artifact_is_renamed_only_if_its_callers_are_known():
    called = pipeline("{py: [a, b]}", "dist").replace("on: push", "on: workflow_call")
    assert upgrade(called, RULE).codes == ["artifact-names"]
    caller = workflow(f"""
        build:
          uses: ./{CI}
        publish:
          runs-on: ubuntu-24.04
          steps: [{{uses: actions/download-artifact@v3, with: {{name: dist}}}}]
    """)
    outcome = upgrade({CI: called, ".github/workflows/release.yml": caller}, RULE)
    assert all("pattern: dist-*" in text for text in outcome.files.values())
    assert outcome.codes == []


def test_a_download_of_several_artifacts_is_asked_about():
    text = pipeline("{py: [a, b]}", "dist", "{path: all}") + "      " + upload("logs")
    assert upgrade(text, RULE).codes == ["artifact-parts"]


def test_a_reader_in_another_workflow_is_asked_about():
    reader = job("- run: gh run download --name dist")
    files = {CI: pipeline("{py: [a, b]}", "dist"), ".github/workflows/release.yml": reader}
    (question,) = upgrade(files, RULE).plan.questions
    assert (question.mention.path, question.code) == (
        ".github/workflows/release.yml",
        "artifact-parts",
    )


@cases(
    ("name", "codes"),
    {
        "a name for each row": ("${{ matrix.py }}", []),
        "one name for all rows": ("logs", ["artifact-names"]),
    },
)
def test_composite_actions_take_part_in_their_caller_s_run(name, codes):
    action = dedent("""
        name: Save
        description: Uploads the logs
        inputs: {name: {description: The name}}
        runs:
          using: composite
          steps:
            - uses: actions/upload-artifact@v3
              with: {name: "${{ inputs.name }}", path: logs}
    """).lstrip()
    steps = f"- uses: ./ci/save\n  with:\n    name: {name}\n- uses: actions/download-artifact@v3"
    files = {
        CI: job(steps, "runs-on: ubuntu-24.04\nstrategy: {matrix: {py: [a, b]}}"),
        "ci/save/action.yml": action,
        ".github/workflows/apart.yml": job("- uses: actions/download-artifact@v3"),
    }
    outcome = upgrade(files, RULE)
    assert outcome.files == files | {p: files[p].replace("@v3", "@v4") for p in list(files)[:2]}
    assert outcome.codes == codes


@cases(
    ("path", "added"),
    {
        "a hidden file": (".coverage", True),
        "a glob of hidden files": (".coverage.*", True),
        "a hidden folder": ("build/.libs/", True),
        "a hidden folder after a glob": ("'**/.hypothesis/x'", True),
        "a glob inside a hidden folder": (".out/*.xml", True),
        "the current folder is not hidden": ("./dist/*.whl", False),
        "the parent folder is not hidden": ("../dist", False),
        "a plain file named in full": (".tox/log/run.txt", False),
        "the workspace": ("${{ github.workspace }}/dist", False),
        "a hidden path that is excluded": ("|\n      dist\n      !dist/.cache", False),
    },
)
def test_hidden_files_that_are_named_are_still_uploaded(path, added):
    text = job(f"- uses: actions/upload-artifact@v4.3.1\n  with:\n    path: {path}")
    outcome = upgrade(text, "actions/upload-artifact@v4.4.0")
    line = "          include-hidden-files: true\n"
    assert outcome.text == text.replace("v4.3.1", "v4.4.0") + line * added


def test_hidden_files_are_not_turned_on_for_a_whole_checkout():
    text = job("- uses: actions/upload-artifact@v3\n  with:\n    path: |\n      .\n      .coverage")
    outcome = upgrade(text, RULE)
    assert (outcome.text, outcome.codes) == (text.replace("@v3", "@v4"), ["hidden-files"])


@cases(
    ("matrix", "codes"),
    {"one artifact": ("[a]", ["lone-artifact"]), "two artifacts": ("[a, b]", [])},
)
def test_a_lone_artifact_loses_its_folder_in_version_5(matrix, codes):
    text = pipeline(f"{{py: {matrix}}}", "${{ matrix.py }}", "{path: all}").replace("@v3", "@v4")
    assert upgrade(text, "actions/download-artifact@v5").codes == codes


@cases(
    ("inputs", "off"),
    {
        "a download of everything": ("{path: all}", True),
        "a download by name": ("{name: dist}", False),
    },
)
def test_a_build_record_does_not_break_a_download_of_everything(inputs, off):
    text = job(
        f"- uses: actions/download-artifact@v4\n  with: {inputs}\n"
        "- uses: docker/build-push-action@v5"
    )
    variable = "        env:\n          DOCKER_BUILD_RECORD_UPLOAD: false\n"
    outcome = upgrade(text, "docker/build-push-action@v6")
    assert outcome.text == text.replace("@v5", "@v6") + variable * off
