local cl = require "clune"
local T = require "support"

local folder = T.temp_dir()
local path = folder .. "/arrays.npz"

local function python(code) return T.numpy(code .. "\nnp.zeros(1, 'int8')", { path = path }) end

local function refuse(...)
  local texts = { ... }
  local growth = T.counted(cl, function() T.assert_error(function() cl.load(path) end, table.unpack(texts)) end)
  return growth.allocations
end

describe(".npz", function()
  it("loads what NumPy saves, compressed or not", function()
    for _, save in ipairs { "savez", "savez_compressed" } do
      python(([[np.%s(path, np.int8(7), z=np.arange(6, dtype='>i4').reshape(2, 3).T, big=np.arange(3e6, dtype='f4'),
                      none=np.zeros((0, 2), 'f4'), **{'µ/x': np.array([True])})]]):format(save))
      local arrays, names = cl.load(path)
      assert.same({ "z", "big", "none", "µ/x", "arr_0" }, names)
      T.assert_array(arrays.z, { { 0, 3 }, { 1, 4 }, { 2, 5 } })
      assert.is_true(arrays.big:equal(cl.range(0, 2999999, "float32")))
      assert.same({ { 0, 2 }, true, 7 }, { arrays.none.shape, arrays["µ/x"][1], arrays.arr_0:item() })
      assert.equal("float32", cl.load(path, { dtype = "float32", arrays = "z" }).z.dtype)
    end
    python "np.savez(path)"
    assert.same({}, (cl.load(path)))
  end)

  it("saves what NumPy loads, in the same bytes each time", function()
    local sizes = {}
    for _, compressed in ipairs { false, true } do
      local arrays = { m = cl.range(1, 6):reshape { 2, 3 }:transpose(), re = { 1.5 }, im = cl.zeros(300000),
        ["µ"] = {} }
      cl.save(path, arrays, { compressed = compressed })
      local bytes = T.read_file(path)
      python [=[
with np.load(path) as saved:
  assert saved.files == ['im', 'm', 're', 'µ'] and saved['m'].tolist() == [[1, 4], [2, 5], [3, 6]]
  assert saved['re'] == 1.5 and saved['im'].shape == (300000,) and not saved['im'].any()]=]
      cl.save(path, (cl.load(path)), { compressed = compressed })
      assert.is_true(bytes == T.read_file(path))
      sizes[compressed] = #bytes
    end
    assert.is_true(sizes[true] * 100 < sizes[false])
    cl.save(folder .. "/other.bin", { 1, 2 }, { format = "npz" })
    T.assert_array(cl.load(folder .. "/other.bin", { format = "npz" }).arr_0, { 1, 2 })
  end)

  it("names a member that cannot load, and loads the others when asked", function()
    python "np.savez(path, x=np.ones(2, 'f4'), note=np.array('text'))"
    refuse("arrays.npz/note.npy", "option arrays")
    assert.same({ "x" }, select(2, cl.load(path, { arrays = { "x", "x" } })))
    T.assert_error(function() cl.load(path, { arrays = "y" }) end, "no array 'y': it has 'x', 'note'")
  end)

  it("takes no memory for sizes that the file cannot hold", function()
    python [[
import io, struct, zipfile
head = io.BytesIO()
np.lib.format.write_array_header_1_0(head, {'descr': '|u1', 'fortran_order': False, 'shape': (2**31,)})
with zipfile.ZipFile(path, 'w', zipfile.ZIP_DEFLATED) as file: file.writestr('x.npy', head.getvalue())]]
    assert.equal(0, refuse("x.npy", "truncated"))
    local bytes = T.read_file(path)
    local directory, size = bytes:find("PK\1\2", 1, true), string.pack("<I4", 2 ^ 31 + 128)
    T.write_file(path, bytes:sub(1, directory + 23) .. size .. bytes:sub(directory + 28))
    assert.equal(0, refuse("x.npy", "promises 2147483776 bytes"))
  end)

  it("refuses damage, and other zip files", function()
    cl.save(path, { x = cl.range(1, 50000) })
    local bytes = T.read_file(path)
    T.write_file(path, bytes:sub(1, 90000) .. "?" .. bytes:sub(90002))
    refuse("x.npy' is damaged", "CRC")
    for _, length in ipairs { 0, 3, #bytes - 9 } do
      T.write_file(path, bytes:sub(1, length))
      refuse("arrays.npz", "truncated")
    end
    python "import zipfile\nwith zipfile.ZipFile(path, 'w') as file: file.writestr('a.txt', 'a')"
    refuse("no .npy files")
  end)

  it("refuses what it cannot save, and keeps the old file", function()
    T.write_file(path, "old")
    T.assert_error(function() cl.save(path, { x = "text" }) end, "the entry 'x'")
    T.assert_error(function() cl.save(path, { x = { 1 }, [true] = { 2 } }) end, "the name of an array")
    T.assert_error(function() cl.save(path, { x = { 1 } }, { header = { "x" } }) end, "option 'header'")
    T.assert_error(function() cl.save(folder .. "/a.npy", { x = { 1 } }) end, "only one array", ".npz")
    T.assert_error(function() cl.save(folder .. "/a.npy", { 1 }, { compressed = true }) end, "option 'compressed'")
    assert.equal("old", T.read_file(path))
  end)
end)
