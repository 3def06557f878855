-- A liquid of particles that find their neighbours in a grid, all in Lua; stir it with the mouse
local cl, view = require "clune", require "clune.view"
local vec, min, max = cl.vec, math.min, math.max

-- Lengths are in cells, whose side is a particle's reach. Times are in steps.
local count, columns, rows, room = 6000, 64, 48, 24
local counts, members = cl.zeros({ rows, columns }, "int32"),
  cl.zeros({ rows, columns, room }, "int32")
local pressures = cl.zeros { count, 2 }

---@param places clune.Array
local function sort_into_cells(places)
  counts:fill(0)
  cl.each(count, function(i)
    local row, column = math.floor(places[i][2]) + 1, math.floor(places[i][1]) + 1
    local slot = cl.atomic_add(counts[row], column, 1) + 1
    if slot <= room then members[row][column][slot] = i end
  end)
end

---@param places clune.Array
---@param i integer
---@param visit fun(other: integer, nearness: number, towards: clune.Vec)
local function each_neighbour(places, i, visit)
  local here = vec(places[i])
  local row, column = math.floor(here.y) + 1, math.floor(here.x) + 1
  for r = max(row - 1, 1), min(row + 1, rows) do
    for c = max(column - 1, 1), min(column + 1, columns) do
      for slot = 1, min(counts[r][c], room) do
        local other = members[r][c][slot]
        local offset = vec(places[other]) - here
        local gap = offset:length()
        if gap > 0 and gap < 1 then visit(other, 1 - gap, offset / gap) end
      end
    end
  end
end

---Double density relaxation (Clavet, Beaudoin and Poulin, 2005), as forces.
---@param state table
---@param p table
---@param mouse table
local function step(state, p, mouse)
  local places, moves, new_moves = state.places, state.moves, state.spare
  sort_into_cells(places)
  cl.each(count, function(i)
    local density = vec(0, 0)
    each_neighbour(places, i, function(_, near) density = density + vec(1, near) * near * near end)
    pressures[i] = vec(0.02 * max(density.x - 1.2, -0.2), 0.02 * density.y)
  end)
  cl.each(count, function(i)
    local own = vec(moves[i])
    local move, to_mouse = own - vec(0, p.gravity), vec(mouse.x, mouse.y) - vec(places[i])
    each_neighbour(places, i, function(other, near, towards)
      local push = (vec(pressures[i]) + vec(pressures[other])):dot(vec(1, near))
      move = move + ((vec(moves[other]) - own) * p.viscosity - towards * push) * near
    end)
    if mouse.down and to_mouse:length() < 8 then move = move * 0.98 + to_mouse * 0.002 end
    new_moves[i] = move / max(1, move:length() / 0.5)
  end)
  cl.each(count, function(i)
    local old, margin = vec(places[i]), 0.01 + i % 16 / 1000 -- so that none meet in a corner
    local new = (old + vec(new_moves[i])):max(margin):min(vec(columns, rows) - margin)
    places[i], moves[i] = new, new - old
  end)
end

return {
  title = "A splash", size = { 880, 660 }, extent = { 0, columns, 0, rows }, animate = true,
  params = {
    view.slider("gravity", 0.0012, { min = 0, max = 0.003 }),
    view.slider("viscosity", 0.02, { min = 0.002, max = 0.1, log = true }),
    view.button("restart"),
  },
  draw = function(frame)
    local p, state = frame.params, frame.state
    if p.restart or not state.places then
      state.places = cl.eval(cl.rng(1):uniform { count, 2 } * { columns * 0.45, rows * 0.8 })
      state.moves, state.spare = cl.zeros { count, 2 }, cl.zeros { count, 2 }
    end
    for _ = 1, frame.dt > 0 and 4 or 0 do step(state, p, frame.mouse) end
    local foam = (state.moves:norm { axis = 2, keepdims = true } * 2.5):minimum(1)
    return frame:points(state.places, { size = 9, color = foam * { 0.5, 0.4, 0.1 }
      + { 0.03, 0.2, 0.6 } })
  end,
}
