local cl = require "clune"
local T = require "support"

local folder = T.temp_dir()
local float = T.has("float64") and "float64" or "float32"
local nan = 0 / 0

local function load(text, options, extension)
  local given = { dtype = not T.has("float64") and float or nil }
  for key, value in pairs(options or {}) do given[key] = value end
  return cl.load(T.write_file(folder .. "/table." .. (extension or "csv"), text), given)
end

local function expect(text, values, names, options, extension)
  local array, header = load(text, options, extension)
  T.assert_array(array, values)
  assert.same(names, header)
end

local function refuse(text, options, ...)
  T.assert_error(function() load(text, options) end, "table.csv", ...)
end

local function utf16(text, order)
  return (text:gsub(utf8.charpattern, function(letter) return string.pack(order .. "I2", utf8.codepoint(letter)) end))
end

describe("a table", function()
  local values, names = { { 1.5, -2, 3 }, { 1234.25, 5, 0.125 } }, { "time", "µV", "z" }
  local clean = "time,µV,z\n1.5,-2,3\n1234.25,5,0.125\n"
  local european = clean:gsub(",", ";"):gsub("%.", ",")
  local forms = {
    ["commas"] = clean,
    ["no last line end"] = clean:sub(1, -2),
    ["semicolons"] = clean:gsub(",", ";"),
    ["tabs"] = clean:gsub(",", "\t"),
    ["bars"] = clean:gsub(",", " | "),
    ["spaces after commas"] = clean:gsub(",", ", "),
    ["aligned spaces"] = "   time  µV      z\n    1.5  -2      3 \n1234.25   5  0.125\n",
    ["aligned tabs"] = "time\t\tµV\tz\n1.5\t\t-2\t3\n1234.25\t5\t0.125\n",
    ["decimal commas"] = european,
    ["decimal commas and tabs"] = european:gsub(";", "\t"),
    ["decimal commas and spaces"] = european:gsub(";", " "),
    ["quoted decimal commas"] = 'time,µV,z\n"1,5",-2,3\n"1234,25",5,"0,125"\n',
    ["thousands points"] = european:gsub("1234", "1.234"),
    ["thousands spaces"] = european:gsub("1234", "1\u{a0}234"),
    ["thousands commas"] = clean:gsub("1234.25", '"1,234.25"'),
    ["a typographic minus"] = clean:gsub("%-", "\u{2212}"),
    ["exponents"] = "time,µV,z\n+15e-1,-2.,.3E1\n1.23425D+03,005,125e-3\n",
    ["quotes"] = clean:gsub("[^,\n]+", '"%0"'),
    ["CRLF"] = clean:gsub("\n", "\r\n"),
    ["CR"] = clean:gsub("\n", "\r"),
    ["a BOM"] = "\u{feff}" .. clean,
    ["UTF-16LE"] = utf16("\u{feff}" .. clean:gsub(",", "\t"):gsub("\n", "\r\n"), "<"),
    ["UTF-16BE"] = utf16("\u{feff}" .. clean, ">"),
    ["UTF-16 without a BOM"] = utf16(clean, "<"),
    ["Windows-1252"] = clean:gsub("µ", "\xb5"),
    ["titles"] = "Run 12, second try\nRate,1000\n\n" .. clean,
    ["a title with as many commas"] = "Bench, cold, dry\n" .. clean,
    ["padded titles"] = "Run 12,,\nRate,1000,\n,,\n" .. clean,
    ["comments"] = "# a, b\n" .. clean:gsub("3\n", "3 # first, odd\n  # 1,2,3\n") .. "#end",
    ["blank rows"] = "\n\n" .. clean:gsub("\n", "\n \n") .. ',,\n"","",""\n""\n',
    ["trailing delimiters"] = clean:gsub("\n", ",\n"),
    ["trailing delimiters below the header"] = clean:gsub("(%d)\n", "%1,\n"),
    ["Excel's sep line"] = "sep=;\n" .. european,
  }
  for form, text in pairs(forms) do
    it("loads with " .. form, function() expect(text, values, names) end)
  end

  it("is 2-D float64 whatever it holds", function()
    T.assert_array(load("7"), { { 7 } }, { dtype = float })
    expect("1\n2\n", { { 1 }, { 2 } })
    expect("1 2 3", { { 1, 2, 3 } }, nil, nil, "TXT")
    expect("1,5\n2,5\n", { { 1, 5 }, { 2, 5 } })
    expect("1,5 200,5\n2,5 300,5\n", { { 1.5, 200.5 }, { 2.5, 300.5 } })
    expect("Weight, kg\n1\n2\n", { { 1 }, { 2 } }, { "Weight, kg" })
    expect("Results\n1,2,3\n", { { 1, 2, 3 } })
    expect('Title\n""\nx\n1\n', { { 1 } }, { "x" })
    local empty, header = load("x,y\n")
    assert.same({ { 0, 2 }, { "x", "y" } }, { empty.shape, header })
  end)

  it("reads empty cells and NA as NaN", function()
    expect("1,,3\nNA,5,\n", { { 1, nan, 3 }, { nan, 5, nan } })
    expect("1\t\t3\n4\t5\t6\n", { { 1, nan, 3 }, { 4, 5, 6 } })
    expect("1,2,\n3,4,5\n", { { 1, 2, nan }, { 3, 4, 5 } })
    expect("x,y\n1,\n2,\n", { { 1, nan }, { 2, nan } }, { "x", "y" })
    expect('x\n""\n2\n', { { nan }, { 2 } }, { "x" })
    expect(",x\n0,nan\n1,-Inf\n", { { 0, nan }, { 1, -math.huge } }, { "", "x" })
  end)

  it("decides the decimal mark and the width from the whole file", function()
    local many = load(("1,250;2\n"):rep(2000) .. "0,5;1\n")
    assert.same({ 1.25, 0.5 }, { many[{ 1, 1 }], many[{ -1, 1 }] })
    assert.equal(7, load(("1,2,\n"):rep(2000) .. "5,6,7\n")[{ -1, 3 }])
  end)

  it("keeps quoted delimiters, quotes and line ends in names", function()
    expect('"a,b","say ""hi""","two\nlines"\n1,2,3\n', { { 1, 2, 3 } }, { "a,b", 'say "hi"', "two\nlines" })
    refuse('"two\nlines",b\n1,2\n3,x\n', nil, "line 4, column 2")
  end)

  it("loads chosen columns, by name or position", function()
    local text = 'Date,Note,X,Y\n2024-01-02,"late, again",1,2\n2024-01-03,Apt # 4,3,4\n'
    refuse(text, nil, "line 2, column 1", "'2024-01-02' is not a number", "columns")
    expect(text, { { 2, 1 }, { 4, 3 } }, { "Y", "X" }, { columns = { "y", 3 } })
    expect(text, { { 2 }, { 4 } }, { "Y" }, { columns = -1 })
    expect("a,1\nb,\nc,3\n", { { 1 }, { nan }, { 3 } }, nil, { columns = { 2 } })
    refuse(text, { columns = { "Z" } }, "no column 'Z'", "'Date', 'Note', 'X', 'Y'")
    refuse(text, { columns = { 5 } }, "has 4 columns")
    refuse("x,x\n1,2\n", { columns = "x" }, "2 columns named 'x'")
  end)

  it("never drops a damaged row as a title or a comment", function()
    refuse("1,abc\n2,3\n", nil, "line 1, column 2", "'abc'", "header = true")
    refuse("x,y\nabc,1\n2,3\n", nil, "line 2, column 1", "'abc'")
    refuse("x,y\nn/a,n/a\n2,3\n", nil, "line 2, column 1", "skip = 1 if", "skip = 2 to drop")
    refuse("x\nn/a\n2\n", nil, "line 2, column 1", "'n/a'")
    refuse("1,2\n#N/A,3\n", nil, "line 2, column 1", "'#N/A'")
    refuse("1,2\n#DIV/0!,3\n", nil, "line 2, column 1")
    refuse("1;2\n3,4\n5,6\n7,8,9\n", nil, "line ")
    refuse("1,2\n3,4,5\n6,7,8\n", nil, "line 2, column 3", "3 cells", "columns")
    refuse("a,b\n1,2\n\nx,y,z\n1,2,3\n4,5,6\n", nil, "line 4")
  end)

  it("takes a first row of marks such as n/a for names only when told to", function()
    for _, text in ipairs { "n/a\n1\n", "#N/A,#DIV/0!\n1,2\n", "Results\n\nnull null\n1 2\n", "?,\n1,2\n" } do
      refuse(text, nil, "column 1", "pass missing = {", "header = true")
    end
    expect("n/a,n/a\n1,2\n", { { 1, 2 } }, { "n/a", "n/a" }, { header = true })
    expect("None,x\n1,2\n", { { 1, 2 } }, { "None", "x" })
  end)

  it("names the line and column of text and of ragged rows", function()
    for _, text in ipairs { "12%", "0x10", "1.2.3", "1e", "-", "1 2", "TRUE" } do
      refuse("# note\r\nx,y\r\n1,2\r\n\r\n3," .. text, nil, "line 5, column 2", "'" .. text .. "'", "columns")
    end
    refuse("1,2,3\n4,5\n", nil, "line 2, column 3", "2 cells", "columns")
    refuse("x,y,z\n1,2\n3,4\n", nil, "line 2, column 3", "skip = 1")
    expect("1,2,3\n4,5\n", { { 1, 2 }, { 4, 5 } }, nil, { columns = { 1, 2 } })
  end)

  it("skips units and an underline below the names", function()
    local rows, two = { { 1, 2 }, { 3, 4 } }, { "t", "v" }
    for _, units in ipairs { "s,m", "ms,m/s^2", "nm,a.u.", "[s],[counts]", "(°C),-", ",%", "µV,",
      "1/min,kg m-3", '"h","W/m²"' } do
      expect("t,v\n" .. units .. "\n1,2\n3,4\n", rows, two)
      expect("Run 7\n\nt;v\r\n" .. units:gsub(",", ";") .. "\r\n1;2\r\n3;4\r\n", rows, two)
      expect("a,b\nt,v\n" .. units .. "\n1,2\n3,4\n", rows, two, { skip = 1 })
    end
    for _, notes in ipairs { "(s) (m)", "s m/s", "--- ---", "=======", "s km\n-- --" } do
      expect("A title\nt v\n" .. notes .. "\n1 2\n3 4\n", rows, two)
    end
    expect("t | v\n--+--\n1 | 2\n3 | 4\n", rows, two)
    expect("day,T\n,°C\nMonday,20\nTuesday,21\n", { { 20 }, { 21 } }, { "T" }, { columns = { "T" } })
    expect("t\nms\n1\n", { { 1 } }, { "t" })
  end)

  it("takes neither names nor damaged data for units", function()
    expect("Cooling run\nT V\n1 2\n", { { 1, 2 } }, { "T", "V" })
    expect("Cooling, again\nT,V\n1,2\n", { { 1, 2 } }, { "T", "V" })
    for _, row in ipairs { "N/A,N/A", "n/a,n/a", "-,-", "---,---", "(null),(null)", "12%,5%", "5 m,2 s", "s,1" } do
      refuse("t,v\n" .. row .. "\n1,2\n", nil, "line 2, column 1")
    end
    refuse("t,v\n1,2\ns,m\n3,4\n", nil, "line 3, column 1")
  end)

  it("keeps first rows that have labels and no numbers", function()
    for _, gap in ipairs { "", "NA" } do
      local rows = ("ann,rome,%s\nbob,oslo,%s\ncy,bern,2\n"):format(gap, gap)
      local column = { { nan }, { nan }, { 2 } }
      expect("name,city,v\n" .. rows, column, { "v" }, { columns = { "v" } })
      expect("People,,\nname,city,v\n" .. rows, column, { "v" }, { columns = { 3 } })
      expect("name,city,v\n" .. rows, column, nil, { columns = { 3 }, skip = 1 })
      expect(rows, column, nil, { columns = { 3 }, header = false })
      refuse(rows, { columns = { 3 } }, "line 1", "skip = 1", "header = false")
    end
    expect("date,v\n2024-01-01,\n2024-01-02,2\n", { { nan }, { 2 } }, { "v" }, { columns = { 2 } })
  end)

  it("drops no rows between the header and the first sound row", function()
    refuse("t,v\nerr,\n1,2\n", nil, "line 2", "skip = 2")
    refuse("t v\n? ?\n1 2\n", nil, "line 2, column 1", "'?'")
    refuse("id,v\nA1,1\nB2,n/a\n7,3\n", { columns = { 2 } }, "line 3, column 2", "'n/a'")
    refuse("t v\n1 2 door is open\n3 4\n", nil, "line 2")
    T.assert_array(load("t v\n1 2 door is open\n3 4\n", { columns = { 1, 2 } }), { { 1, 2 }, { 3, 4 } })
    refuse("id,v\nA,1\nB,2\nC,3\n\nsum,mean\n6,2\n", { columns = { 2 } }, "lines 1 and 6", "skip = 5")
    expect("Operator,Ann\nRate,1000\nt,v\n1,2\n", { { 1, 2 } }, { "t", "v" })
  end)

  it("finds the names that NumPy and pandas write", function()
    local rows = { { 1, 2 }, { 3, 4 } }
    expect("# made today\n# a,b\n1,2\n3,4\n", rows, { "a", "b" }, { header = true })
    expect("# a b\n1 2\n3 4\n", { { 2 }, { 4 } }, { "b" }, { columns = { "b" } })
    expect("# a b\n1 2\n3 4\n", rows, nil)
    expect("# made today\n1,2\n3,4\n", { { 3, 4 } }, { "1", "2" }, { header = true })
    refuse(",0,1\n0,5,6\n", nil, "line 1", "header = true")
    expect(",0,1\n0,5,6\n", { { 0, 5, 6 } }, { "", "0", "1" }, { header = true })
    expect(",0,1\n4,5,6\n", { { nan, 0, 1 }, { 4, 5, 6 } })
  end)

  it("asks whether spaces group thousands in a lone column", function()
    refuse("1 000\n2 500\n", nil, "line 1", "'1 000'", "delimiter")
    expect("x\n1 000\n2 500\n", { { 1000 }, { 2500 } }, { "x" }, { delimiter = ";" })
    expect("1 000\n2 500\n", { { 1, 0 }, { 2, 500 } }, nil, { delimiter = " " })
    expect("1 200\n2 500\n", { { 1, 200 }, { 2, 500 } })
  end)

  it("names the option that settles what is ambiguous", function()
    refuse("1,234;2\n", nil, "line 1, column 1", "decimal")
    expect("1,234;2\n", { { 1.234, 2 } }, nil, { decimal = "," })
    expect("1,234;2\n", { { 1234, 2 } }, nil, { decimal = "." })
    refuse("1,5;2\n2.5;3\n", nil, "line 2, column 1", "decimal")
    for _, text in ipairs { "x\n1,5\n2,5\n", "1,05\n2,5\n", "1,5\n2\n" } do
      refuse(text, nil, "line ", 'decimal = ","')
    end
    expect("x\n1,5\n2\n", { { 1.5 }, { 2 } }, { "x" }, { decimal = "," })
    expect("x\n1,5\n2,5\n", { { 1, 5 }, { 2, 5 } }, nil, { delimiter = "," })
    expect("id,2020\n1,2\n", { { 1, 2 } }, { "id", "2020" }, { header = true })
    refuse('"1","2"\n3,4\n', nil, "line 1", "header = true")
    expect('"1","2"\n3,4\n', { { 1, 2 }, { 3, 4 } }, nil, { header = false })
    expect("t,u\ns,V\n1,2\n", { { 1, 2 } }, { "s", "V" }, { skip = 1 })
    expect("3\n1:2\n", { { 1, 2 } }, nil, { skip = 1, delimiter = ":" })
    refuse("x,y\n1,2\n", { header = false }, "line 1, column 1")
    refuse("Title\nx\n\n1\n", { skip = 0 }, "line 2, column 1")
  end)

  it("reads integers exactly, and refuses those that do not fit", function()
    expect("9007199254740993,-9223372036854775808,1.50e1", { { 9007199254740993, math.mininteger, 15 } }, nil,
      { dtype = "int64" })
    expect("18446744073709551615", { { -1 } }, nil, { dtype = "uint64" })
    for dtype, text in pairs { uint8 = "256", int32 = "1.5", int64 = "9223372036854775808", uint64 = "-1",
      int16 = "NA", bool = "2" } do
      refuse("0," .. text, { dtype = dtype }, "line 1, column 2", dtype .. " cannot hold '" .. text)
    end
  end)

  it("refuses what is no table", function()
    refuse("", nil, "is empty")
    refuse("PK\3\4rest", nil, "workbook")
    refuse("1,2\n3,\0\0\0", nil, "zero bytes", "line 2")
    refuse(utf16("\u{feff}1,2\n", "<"):sub(1, -2), nil, "truncated")
    refuse("Hello there.\nThis is only text.\n", nil, "line 2")
    refuse("1\n", { skip = 1 }, "skip = 1")
  end)

  it("checks its options", function()
    for text, options in pairs { ["did you mean 'delimiter'"] = { delimeter = ";" },
      ["one ASCII character"] = { delimiter = ";;" }, ["punctuation"] = { delimiter = "1" },
      ["'.' or ','"] = { decimal = ";" }, ["'skip'"] = { skip = -1 }, ["start at 1"] = { columns = { 0 } },
      ["is empty"] = { columns = {} }, ["'header'"] = { header = { "x" } } } do
      T.assert_error(function() load("1,2", options) end, "load", text)
    end
  end)
end)

describe("a saved table", function()
  local function saved(extension, array, options)
    cl.save(folder .. "/saved." .. extension, array, options)
    return T.read_file(folder .. "/saved." .. extension)
  end

  it("has the delimiter of its extension", function()
    local array, options = cl.array { { 1, 0.5 }, { nan, -math.huge } }, { header = { "a", "b" } }
    assert.equal("a,b\n1,0.5\nNaN,-inf\n", saved("csv", array, options))
    assert.equal("a\tb\n1\t0.5\nNaN\t-inf\n", saved("tsv", array, options))
    assert.equal("a b\n1 0.5\nNaN -inf\n", saved("txt", array, options))
    assert.equal("1\n0\n", saved("csv", { true, false }))
    assert.equal("1,3\n2,4\n", saved("csv", cl.array { { 1, 2 }, { 3, 4 } }:transpose()))
  end)

  it("reads back exactly, here and in NumPy", function()
    for _, dtype in ipairs(T.dtypes { "int8", "int64", "uint64", "float32", "float64" }) do
      local array = T.numpy([[
x = np.frombuffer(np.random.default_rng(1).bytes(24000), dtype).reshape(-1, 3)
np.where(np.isfinite(x), x, x.dtype.type(0))]], { dtype = dtype })
      for _, extension in ipairs { "csv", "tsv", "txt" } do
        T.assert_array(load(saved(extension, array), { dtype = dtype }, extension), array, { signed_zero = true })
      end
      local wide = dtype == "float32" and "float64" or dtype
      T.assert_numpy(array, "np.loadtxt(path, wide)", { path = folder .. "/saved.txt", wide = wide }, { dtype = false })
    end
  end)

  it("keeps any header, and keeps formulas text", function()
    local formulas = { "=A1", "+x", "-x", "@SUM(1)", "'=y" }
    assert.equal("'=A1,'+x,'-x,'@SUM(1),''=y\n0,0,0,0,0\n", saved("csv", cl.zeros { 1, 5 }, { header = formulas }))
    for _, header in ipairs { formulas, { "2020", "2021" }, { "#", "a b", 'q"', "x;y", "" }, { "NA", "inf" },
      { "a,b" }, { "1,5", "2,5" }, { "x", "", "" }, { "sep=;" }, { "run 1", "2" }, { "größe" }, { "", "" },
      { "id", "2020", "'7" }, { "n/a" }, { "?", "None" } } do
      for _, extension in ipairs { "csv", "tsv", "txt" } do
        for rows = 0, 2 do
          local array, names = load(saved(extension, cl.zeros { rows, #header }, { header = header }), nil, extension)
          assert.same({ { rows, #header }, header }, { array.shape, names }, extension)
        end
      end
    end
  end)

  it("may be empty", function()
    assert.same({ 0, 0 }, load(saved("csv", cl.zeros { 0, 3 })).shape)
  end)

  it("refuses what a table cannot hold", function()
    T.assert_error(function() saved("csv", cl.zeros { 2, 2, 2 }) end, "{2, 2, 2}", ".npy")
    T.assert_error(function() saved("csv", cl.zeros(2, "complex64")) end, "complex64", ".npy")
    T.assert_error(function() saved("csv", cl.zeros { 1, 2 }, { header = { "x" } }) end, "1 names", "2 columns")
  end)
end)

describe("a table with more than numbers", function()
  it("loads under other extensions, or any with format", function()
    for _, extension in ipairs { "dat", "data", "DAT" } do
      expect("1 2\n3 4\n", { { 1, 2 }, { 3, 4 } }, nil, nil, extension)
    end
    expect("1,2\n3,4\n", { { 1, 2 }, { 3, 4 } }, nil, { format = "table" }, "log")
    T.assert_error(function() load("1 2", nil, "log") end, "names no format", "option format")
    T.assert_error(function() load("1 2", { format = "xls" }) end, "option 'format' must be table", "'xls'")
    for name, text in pairs { ["a.log"] = "1 2\n", ["a.csv"] = "1,2\n" } do
      cl.save(folder .. "/" .. name, { { 1, 2 } }, { format = "table" })
      assert.equal(text, T.read_file(folder .. "/" .. name))
    end
  end)

  it("ends after option rows, which errors name", function()
    local wing = "Wing\n1 0\n0.5 0.1\n0 0\nmeasured in May\n"
    refuse(wing, nil, "line 5", "rows = 3")
    expect(wing, { { 1, 0 }, { 0.5, 0.1 }, { 0, 0 } }, nil, { rows = 3 })
    refuse("a,b\n1,2\nsum,2\n", nil, "rows = 1")
    expect("a;b\n1;2\n1,234;total\n", { { 1, 2 } }, { "a", "b" }, { rows = 1 })
    expect("1,2\n3,4\n", { { 1, 2 }, { 3, 4 } }, nil, { rows = 9 })
    T.assert_error(function() load("1", { rows = 0 }) end, "option 'rows'")
  end)

  it("takes marks for a missing value, which errors name", function()
    refuse("a,b\n1,2\n3,?\n", nil, "line 3, column 2", 'missing = {"?"}')
    expect("a,b\n1,2\n3,?\n", { { 1, 2 }, { 3, nan } }, { "a", "b" }, { missing = { "?" } })
    expect("?,?\n1,2\n", { { nan, nan }, { 1, 2 } }, nil, { missing = "?" })
    expect("gone 2\n3 -\n", { { nan, 2 }, { 3, nan } }, nil, { missing = { "gone", "-" } })
    expect("1,-999.0\n-999,4\n", { { 1, nan }, { nan, 4 } }, nil, { missing = -999 })
    refuse("1,?\n", { missing = "?", dtype = "int32" }, "int32 cannot hold")
    T.assert_error(function() load("1", { missing = { true } }) end, "option 'missing'")
  end)

  it("skips its header further down", function()
    local rows = { { 1, 2 }, { 3, 4 }, { 5, 6 } }
    expect("t v\n1 2\n3 4\nt v\n5 6\n", rows, { "t", "v" })
    expect("\u{feff}t,v\ns,m/s\n1,2\n\u{feff}t,v\ns,m/s\n3,4\n5,6\n", rows, { "t", "v" })
    expect("t,v\n1,2\nt,v\n3,4\n5,6\n", { { 2 }, { 4 } }, { "v" }, { columns = "v", rows = 2 })
    expect("1,2\n1,2\n", { { 1, 2 } }, { "1", "2" }, { header = true })
    refuse("t,v\n1,2\nv,t\n3,4\n", nil, "line 3")
  end)

  it("refuses to pick by a header that is narrower than its rows", function()
    for _, text in ipairs { "day,x\nMon,1.5,9\nTue,2.5,9\n", "day x\nMon 1.5 9\nTue 2.5 9\n", "x,y\n1,2,3\n4,5,6\n" } do
      refuse(text, { columns = { "x" } }, "header that is narrower than its rows", "line 1 has 2 names", "3 cells")
    end
  end)

  it("loads labels as codes, and gives their texts", function()
    local iris = "5.1,3.5,setosa\n7,3.2,versicolor\n4.9,3,setosa\n"
    local array, names, texts = load(iris, { labels = { 3 } }, "data")
    T.assert_array(array, { { 5.1, 3.5, 1 }, { 7, 3.2, 2 }, { 4.9, 3, 1 } })
    assert.same({ nil, { [3] = { "setosa", "versicolor" } } }, { names, texts })
    array, names, texts = load('n,land,ok\n1,NA,y\n2,"a, ""b""",\n3,?,n\n4,NA,y\n',
                               { labels = { "land", -1 }, columns = { 3, 2 }, missing = "?" })
    T.assert_array(array, { { 1, 1 }, { nan, 2 }, { 2, nan }, { 1, 1 } })
    assert.same({ { "ok", "land" }, { land = { "NA", 'a, "b"' }, [-1] = { "y", "n" } } }, { names, texts })
    refuse("p,x\ne,x\n", { labels = { 1, 2 } }, "header = true")
    expect("p,x\ne,x\n", { { 1, 1 }, { 2, 1 } }, nil, { labels = { 1, 2 }, header = false })
    refuse(iris, { labels = 4 }, "option 'labels' lies outside")
    local many = { "name" }
    for i = 1, 300 do many[i + 1] = "n" .. i end
    many = table.concat(many, "\n")
    assert.equal(300 * 301 / 2, load(many, { labels = "name", dtype = "int16" }):sum())
    refuse(many, { labels = "name", dtype = "int8" }, "int8 cannot hold a code for 'n128'")
  end)

  it("finds 40,000 columns by name", function()
    local names, values, wanted = {}, {}, {}
    for i = 1, 40000 do names[i], values[i], wanted[40001 - i] = "c" .. i, i, (i % 2 == 0 and "c" or "C") .. i end
    local text = table.concat(names, ",") .. "\n" .. table.concat(values, ",") .. "\n"
    T.assert_array(load(text, { columns = wanted })[1], cl.range(40000, 1, -1, float))
  end)
end)
