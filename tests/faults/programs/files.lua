local function contents(path)
  local file <close> = io.open(path, "rb")
  return file and file:read("a") or "absent"
end

local function listing(folder)
  local ls <close> = assert(io.popen(("ls -A '%s'"):format(folder)))
  return ls:read("a")
end

return function(cl, try, run)
  local names = { "a.npy", "a.csv", "a.png", "a.jpg", "a.bmp", "a.npz", "a.wav", "a.flac" }
  for _, name in ipairs(names) do
    local path = run.folder .. "/" .. name
    assert(assert(io.open(path, "w")):write("what a failed save must leave")):close()
    run.watch(function() return contents(path) end)
  end
  run.watch(function() return listing(run.folder) end)
  local pixels = try(cl.frombytes, ("abcdefghijkl"):rep(6), "uint8", { 4, 6, 3 })
  local rows = try(cl.array, { { 1.5, 2 }, { 3, -4 } })
  for _, name in ipairs(names) do
    local path = run.folder .. "/" .. name
    if name == "a.csv" then
      try(cl.save, path, rows, { header = { "x", "y" } })
      try(cl.load, path, { dtype = "float32" })
      try(cl.load, path, { dtype = "float32", columns = { "Y", 1 }, labels = "x", missing = -4, rows = 2 })
    elseif name == "a.npz" then
      try(cl.save, path, { rows = rows, pixels = pixels }, { compressed = true })
      try(function() return cl.load(path).rows end)
      try(function() return cl.load(path, { arrays = "pixels" }).pixels end)
    elseif name == "a.wav" or name == "a.flac" then
      try(cl.save, path, rows, { rate = 8000 })
      try(cl.load, path)
    else
      try(cl.save, path, pixels)
      try(cl.load, path)
    end
  end
end
