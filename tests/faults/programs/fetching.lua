return function(cl, try)
  local a = try(cl.range, 1, 9000, "int32")
  local fetches = { try(a.fetch, a), try(cl.fetch, try(a.flip, a)), (try(cl.fetch, try(cl.array, { 1, 2 }))) }
  try(a.assign, a, 7)
  for _, fetch in ipairs(fetches) do
    try(function() return fetch:ready() ~= nil end)
    try(fetch.get, fetch)
  end
  local again = try(a.fetch, a)
  try(again.get, again)
end
