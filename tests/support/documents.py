"""Making sample files."""

import io
import zipfile


def pdf(pages, trailer=""):
    """Each page is a list of lines. One that begins with `# ` is set as a heading."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for lines in pages:
        drawn = "".join(
            f"BT /F1 {16 if line.startswith('# ') else 10} Tf 50 {780 - 18 * row} Td ({line.removeprefix('# ')}) Tj ET\n"
            for row, line in enumerate(lines)
        )
        objects.append(f"<</Length {len(drawn)}>>\nstream\n{drawn}endstream")
        resources = "/Resources<</Font<</F1 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    ending = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{ending}".encode("latin-1")


def encrypted_pdf():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<{'33' * 16}><{'33' * 16}>]"
    return pdf([["A secret that needs a password."]], lock)


def docx(heading, paragraph, rows):
    def text(words, style=""):
        return f"<w:p><w:pPr>{style}</w:pPr><w:r><w:t>{words}</w:t></w:r></w:p>"

    table = "".join(f"<w:tr>{''.join(f'<w:tc>{text(cell)}</w:tc>' for cell in row)}</w:tr>" for row in rows)
    body = text(heading, '<w:pStyle w:val="Heading2"/>') + text(paragraph) + f"<w:tbl>{table}</w:tbl>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return file.getvalue()


def filler(paragraphs):
    return [
        f"Paragraph {number} is about the weather on the coast, which was mild that week."
        for number in range(paragraphs)
    ]
