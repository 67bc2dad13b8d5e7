"""Finds the parameters that lead to code that has not run."""

from guisweep_workers.coverage.source_words import unrun_words

SOURCE = """def view(request):
    shape = request.args.get("_shape")
    if shape == "array":
        return as_array()
    return as_page()
{gap}
def login(request):
    if request.POST["mode"] == "pin" and password == "hunter":
        return welcome()
{gap}
def covered(request):
    return request.GET.get("page")
""".format(gap="\n" * 10)


def test_a_parameter_counts_only_beside_code_that_has_not_run(tmp_path):
    (file := tmp_path / "views.py").write_text(SOURCE)
    lines = {str(n): text for n, text in enumerate(SOURCE.split("\n"), 1) if text}
    hit = {n for n, text in lines.items() if not text.startswith("        ")}
    words = [(word.name, word.values) for word in unrun_words(str(file), "views.py", lines, hit)]
    assert words == [("_shape", ("array",)), ("mode", ())]
