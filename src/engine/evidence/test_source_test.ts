import assert from "node:assert/strict";
import { bodyOf, onlyCrashed } from "./test_source.ts";

const PYTHON = `def test_one_more():
    same(f(1).x, 2)

@parametrize("a", [
    1,
])
def test_one(
    a,
):
    f(a).x  # Should work

def test_two():
    assert f(2).x

def same(a, b):
    assert a == b
`;

Deno.test("a test's body has its table, and nothing of its neighbours", () => {
  assert.equal(bodyOf(PYTHON, "test_one").replace(/\s/g, ""), '@parametrize("a",[1,])(a,):f(a).x#Shouldwork');
  assert.equal(
    bodyOf('it("a b", () => {\n  x;\n});\nit("a", () => {\n  y;\n});\n', "a"),
    "it(, () => {\n  y;",
  );
});

Deno.test("a crash on an empty result counts only in a test that asserts something", () => {
  const message = "AttributeError: 'NoneType' object has no attribute 'x'";
  const crashed = ["test_one[1]", "test_two", "test_one_more"].map((name) =>
    onlyCrashed({ name, message }, PYTHON)
  );
  assert.deepEqual(crashed, [true, false, false]);
  assert.ok(!onlyCrashed({ name: "test_one[1]", message: "1 != 2" }, PYTHON));
});
