-- Finds the principal components of a table's columns, and fits its last column to the others by
-- least squares. Rows with a missing value are left out.
--
--     clune scripts/examples/principal_components.lua FILE.csv

local cl = require "clune"

local path = assert(arg[1], "give a CSV file of numbers, with the column to predict last")
local loaded, header = cl.load(path, { dtype = cl.device().float64 and "float64" or "float32" })
local data = loaded[loaded:isfinite():all(2)]
local rows, columns = table.unpack(data.shape)
assert(columns > 1 and rows > columns, "the table needs two columns, and more rows than columns")
local inputs, target = data[{ {}, { 1, -2 } }], data[{ {}, -1 }]

-- Standardised, so that the components do not depend on the columns' units.
local spreads = inputs:std(1)
local standard = (inputs - inputs:mean(1)) / cl.where(spreads:gt(0), spreads, 1)
local variances, axes = cl.linalg.eigh(standard:transpose():matmul(standard) / rows)
local shares, components = (variances / variances:sum()):flip(1), axes:flip(2):transpose()
for k, share in ipairs(shares:totable()) do
  print(("component %d has %5.1f%% of the variance: %s"):format(k, 100 * share, components[k]))
end

local design = cl.concat({ inputs, cl.ones({ rows, 1 }, data.dtype) }, 2)
local weights = cl.linalg.lstsq(design, target)
local explained = 1 - (target - design:matmul(weights)):var() / target:var()
for k, weight in ipairs(weights:totable()) do
  local name = k == columns and "constant" or header and header[k] or "column " .. k
  print(("%-16s %12.6g"):format(name, weight))
end
print(("R squared is %.4f over %d rows"):format(explained, rows))

return shares, weights, explained
