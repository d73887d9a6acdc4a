"""Buffers from `text:` files, as spreadsheets save them and as people type them."""

from conformance.harness.commands import CommandTest, Run

READ = {
    "1.5 2.25 -3 4": [
        "1.5,2.25\n-3,4\n", "1.5, 2.25, -3,\r4", "1.5 2.25 -3\n\n4", "1.5,2.25,\n-3,4,\n",
        "\t1.5,\t2.25,\n\t-3, 4", "1.5\t2.25\r\n-3\t4\r\n", "1,5\t2,25\n-3\t4", "1,5;2,25\n-3;4",
        "1.5;2.25\r\r\n-3;4", "1.5|2.25\n-3|4", '"1,5","2,25"\n"-3",4', '"1.5" "2.25"\n-3 4',
        '"1,5"\n"2,25"\n-3\n4', "1,5 ; 225e-2\n\u22123\u00a0;+4", ";1,5;2,25;;\n;;;;\n;-3;4;;",
        "x,y\n1.5,2.25\n-3,4", '"a, ""b""";"Größe\n(m)"\n1,5;2,25\n-3;4', "x (m) y\n1.5 2.25\n-3 4",
        "Run of 2 May;\n;\nx;2nd\n1,5;2,25\n-3;4\n;\n", "value\n1,5\n2,25\n-3\n4\n\n",
        "# x; y\n1.5 2.25\n#9 9\n-3 4\n# end", "sep=;\n1,5\n2,25\n-3\n4", "1,500;2,250;-3;4\x1a"],
    "1 2 3 4": ["Title\nx,y\n,kg\n\n1,2\n3,4"],
    "1234.5 2000": [
        "1.234,5;2.000", '"1,234.5","2,000"', "1 234,5;2 000", "1\u202f234,5\t2\u00a0000",
        "1'234.5;2'000", "1,234.5\t2,000"],
    "1 5 2 25": ["a,b\n1,5\n2,25", "sep=,\n1,5\n2,25", "1, 5\n2, 25", "1,5,2,25", "1,5,2,\n25,\n"],
    "1.125 2.375": ["1.125\t2.375", "1.125,2.375", "1,125;2,375"],
}
REFUSED = {
    "line 1: a number is missing: cell 3 is empty": [
        "1,2,\n3,4,5", "1;2;\n3;4;5", "1\t2\t\n3\t4\t5", '1,2,""\n3,4,5', "1,2,,4", "1 2,,4"],
    "line 2: a number is missing: cell 1 is empty": ["1;2\n;4", "1\t2\n\t4", '1\n""\n3'],
    "line 3: a number is missing: cell 2 is empty": ["a,b\n1,2\n3,", "a;b\r\n1;2\r\n3;\r\n"],
    "line 3: a number is missing: cell 1 is empty": ["value\n1\n\n3", "#\nvalue\n\n3"],
    "line 2: a number is missing: the row has 2 of 3": [
        "1;2;3\n4;5\n6;7;8", "a,b,c\n1,2", "a b c\n1 2\n3 4 5"],
    "line 1: '1,5' may be one number or several": ["1,5\n2,25", "1,5 2,25", "1,5\n2\n"],
    "line 1: the mark in '1.234' may be decimal": ["1.234;2.345"],
    "line 1: the mark in '1,234' may be decimal": ["1,234\t5", '"1,234",5'],
    "line 2: '2.5' has another decimal mark": ["1,5;1\n2.5;2"],
    "line 1: the header has no name for column 1": [",a\n0,1.5\n1,2.5"],
    "line 1: the header has no name for column 3": ["a;b\n1;2;3"],
    "is not a number, and its row is no header": [
        "N/A\n1", "#DIV/0!\n1", "1O\n1", "x;2\n3;4", "x 2\n3 4", "\u20ac5\n1", "\uff15\n1"],
    "line 2: 'Total' is not a number": ["1;2\nTotal;3"],
    "line 1: '50%' is not a number": ["1;50%"],
    "line 1: '\"2' is not a number": ['1;"2\n3;4'],
    "line 2: 1e39 does not fit": ["1\n1e39"],
    "found 0 numbers": ["", "\n# nothing"],
    "not text": ["1\0002"],
}


class TextFiles(CommandTest):
    def read(self, text: str, kind: str = "float", encoding: str = "utf-8") -> Run:
        (self.folder / "data").write_bytes(text.encode(encoding))
        kernel = self.write("k.cl", "kernel void k(global float *p) {}")
        return self.heddle(kernel, f"{kind}:text:data")

    def assert_reads(self, run: Run, numbers: str) -> None:
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, f"p = {numbers}\n", ""))

    def assert_refused(self, run: Run, words: str) -> None:
        self.assertEqual(run.returncode, 2, run.stdout)
        self.assertIn(words, run.stderr)

    def test_each_way_to_write_the_same_numbers(self) -> None:
        for numbers, texts in READ.items():
            for text in texts:
                with self.subTest(text):
                    self.assert_reads(self.read(text), numbers)

    def test_each_encoding(self) -> None:
        for mark, encoding in ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), \
                              ("\ufeff", "utf-16-be"), ("", "cp1252"):
            for header in "", "Länge\tÜ\r\n":
                run = self.read(f"{mark}{header}1,5\t2\r\n", encoding=encoding)
                self.assert_reads(run, "1.5 2")

    def test_what_is_wrong_or_ambiguous_is_named_with_its_line(self) -> None:
        for words, texts in REFUSED.items():
            for text in texts:
                with self.subTest(text):
                    self.assert_refused(self.read(text), words)

    def test_the_type_can_settle_a_comma(self) -> None:
        self.assert_reads(self.read("1,5\n2,25", "int"), "1 5 2 25")
        self.assert_reads(self.read("1,5\n2,25", "float2"), "1,5 2,25")
        self.assert_reads(self.read("1,2,3 4,5,6", "float3"), "1,2,3 4,5,6")
        self.assert_refused(self.read("1,5;2", "int"), "1.5 does not fit the type")
        self.assert_refused(self.read("1,000\n2,500", "int"), "may be one number or several")
        for text in "1.000;2", "1.000\n2.000":
            self.assert_refused(self.read(text, "int"), "may be decimal or stand for thousands")
