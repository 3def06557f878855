-- Lua functions on the device, with the checks that they report.
return function(cl, try)
  local line = try(function() return cl.eval(cl.range(1, 5000)) end)
  local weights = { 1, 2 }
  local out = try(function() -- a new array, since the report can fail after the kernel has stored
    local fresh = cl.zeros(5000)
    cl.each(5000, function(i) fresh[i] = line[-i] * weights[i % 2 + 1] end)
    return fresh
  end)
  try(function() return out[1] end)
  local halve = try(cl.map, function(x) return x // weights[2] end)
  try(function() return halve(line)[-1] end)
end
