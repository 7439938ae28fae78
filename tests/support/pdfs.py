"""Reading a saved PDF back."""

import pypdfium2


def pdf_text(path):
    """The words of its first page, as a reader's search finds them."""
    with pypdfium2.PdfDocument(path) as document:
        return document[0].get_textpage().get_text_range()
