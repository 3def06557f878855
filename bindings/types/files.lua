---@meta

---@class clune.Context
local cl = {}

---Those from `delimiter` to `labels` are for tables, whose layout is detected where left out.
---@class clune.LoadOptions
---@field dtype? clune.Dtype By default the file's own, or `float64` for a table.
---@field format? string `"table"`, or an extension without its dot, whatever the path has.
---@field arrays? string|string[] Those to load of an archive.
---@field delimiter? string One character; `" "` stands for any run of spaces and tabs.
---@field decimal? "."|","
---@field skip? number Lines above the table and its header.
---@field header? boolean Whether the first row holds names.
---@field columns? string|number|(string|number)[] The names or positions to load, in this order.
---@field missing? string|number|(string|number)[] More marks for a missing value.
---@field rows? number The most rows to load.
---@field labels? string|number|(string|number)[] Columns of text, which load as codes from 1.

---@class clune.SaveOptions
---@field format? string As for `load`.
---@field header? string[] A name for each column of a table.
---@field rate? number The frames a second of a sound.
---@field compressed? boolean For an archive.

---Loads `.npy`, `.npz`, a table, a sound or an image, by its extension.
---@param path string
---@param options? clune.LoadOptions
---@return clune.Array|any array For an archive, a table of arrays by name.
---@return any names A table's header, an archive's names in order, or the rate of a sound.
---@return table<string|integer, string[]>? texts Those of each column in `labels`, by code.
function cl.load(path, options) end

---Saves by the path's extension. The file is replaced completely, or not at all.
---@param path string
---@param array clune.ArrayLike|table<string, clune.ArrayLike> An archive takes arrays by name.
---@param options? clune.SaveOptions
function cl.save(path, array, options) end
