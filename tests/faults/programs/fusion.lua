-- Expressions, and writes to arrays that pending expressions still read.
return function(cl, try)
  local n = 300
  local a = try(function() return cl.linspace(0, 1, n * n):reshape { n, n } end)
  local b = try(cl.ones, { n, n })
  local c = try(function() return a * 2 + b end)
  local d = try(function() return a * 3 + b end)
  try(function() return cl.explain(c) ~= "" end)
  try(function() a[{ 1, 1 }] = 5 end) -- a small write under two readers
  try(cl.eval, c, d)
  local e = try(function() return c * 2 + b end)
  try(c.assign, c, e) -- all is overwritten
  local above, below = try(function() return d[{ { 1, -3 } }], d[{ { 3, -1 } }] end)
  local mean = try(function() return above * 0.5 + below end)
  try(function() d[{ { 2, -2 } }] = mean end) -- most is overwritten
  local transposed = try(a.transpose, a)
  try(a.assign, a, transposed)
  try(b.fill, b, 4)
  local chain = b
  for _ = 1, 3 do -- past the length at which a graph is cut
    chain = try(function()
      local longer = chain
      for _ = 1, 200 do longer = longer + 1 end
      return longer
    end)
  end
end
