import pytest

from dragoman.data import Dialog, Turn
from dragoman.memory.names import Names

# Model-written.
PAIRS = [
    ("Good morning, Mrs. Ortega.", "Buenos días, señora Ortega."),
    ("Thank you.", "Gracias, Pilar."),
    ("Call me.", "Llámeme al 5550123."),
    ("Come on Monday.", "Venga el lunes."),
    ("We close on Monday.", "Cerramos el lunes."),
    ("Go to the Clinic.", "Vaya a la clínica."),
    ("The clinic is open.", "La clínica está abierta."),
]
NAMES = Names.of(
    [Dialog(str(n), (Turn(a, None, "en", b),)) for n, (a, b) in enumerate(PAIRS)], ["en", "es"]
)


@pytest.mark.parametrize(
    "text, translation, brought_in",
    [
        ("Good morning.", "Buenos días, señora Ortega.", ["ortega"]),
        ("Thank you.", "Gracias, Pilar.", ["pilar"]),
        ("Call me.", "Llámeme al 5550123.", ["5550123"]),
        ("Is ORTEGA here?", "¿Está Ortega?", []),
        ("Call 555 0123.", "Llame al 5550123.", []),
        ("Hasta el lunes.", "Until Monday.", []),
        ("¿Dónde está?", "Where is the Clinic?", []),
    ],
)
def test_a_name_needs_something_in_the_source(text, translation, brought_in):
    assert NAMES.brought_in(text, translation) == brought_in
