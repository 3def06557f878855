-- The files that a release saves: { name, values, dtype, save = options, load = options }.
local files = {}

local function add(file) files[#files + 1] = file end

for dtype, values in pairs {
  bool = { true, false }, int8 = { -128, 127 }, uint8 = { 0, 255 }, int16 = { -32768, 32767 }, uint16 = { 1, 65535 },
  int32 = { -(1 << 31), (1 << 31) - 1 }, uint32 = { 1, (1 << 32) - 1 }, int64 = { math.mininteger, math.maxinteger },
  uint64 = { 1, math.maxinteger }, float32 = { 0.1, 0 / 0, -math.huge }, float64 = { 0.1, 5e-324, math.huge },
  complex64 = { { re = 0.1, im = -2 } }, complex128 = { { re = 1e300, im = 0.1 } },
} do
  add { dtype .. ".npy", { values, values }, dtype }
end
add { "no_axes.npy", 7, "int32" }
add { "no_elements.npy", { {}, {} }, "float32" }

local numbers = { { 0.1, -2.5e-300, 0 / 0 }, { math.huge, -math.huge, 1 << 53 } }
for _, extension in ipairs { "csv", "tsv", "txt" } do
  add { "plain." .. extension, numbers, "float64" }
  add { "named." .. extension, numbers, "float64", save = { header = { "time (s)", '=a,"b";c', "température" } } }
end
add { "numeric_names.csv", numbers, "float64", save = { header = { "1", "2", "3" } } }
add { "empty_name.csv", numbers, "float64", save = { header = { "a", "?", "" } } }
add { "one_column.csv", { { 1.5 }, { 0 / 0 }, { 3 } }, "float64" }
add { "integers.csv", { { math.mininteger, math.maxinteger } }, "int64", load = { dtype = "int64" } }

local grey = { { 0, 100, 255 }, { 1, 2, 3 } }
local rgb = { { { 1, 2, 3 }, { 255, 0, 128 } }, { { 9, 8, 7 }, { 0, 0, 0 } } }
local rgba = { { { 1, 2, 3, 4 }, { 255, 0, 128, 255 } } }
for _, extension in ipairs { "png", "tga", "pgm" } do add { "grey." .. extension, grey, "uint8" } end
for _, extension in ipairs { "png", "tga", "bmp", "ppm" } do add { "rgb." .. extension, rgb, "uint8" } end
for _, extension in ipairs { "png", "tga", "bmp" } do add { "rgba." .. extension, rgba, "uint8" } end
add { "grey_alpha.png", { { { 1, 2 }, { 3, 255 } } }, "uint8" }
for _, extension in ipairs { "png", "pgm" } do add { "grey16." .. extension, { { 1, 256, 65535 } }, "uint16" } end
for _, extension in ipairs { "png", "ppm" } do add { "rgb16." .. extension, { { { 1, 256, 65535 } } }, "uint16" } end
add { "flat.jpg", { { { 200, 100, 50 }, { 200, 100, 50 } } }, "uint8", atol = 2 }

return files
