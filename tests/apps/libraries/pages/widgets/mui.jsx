import Autocomplete from "@mui/material/Autocomplete";
import FormControl from "@mui/material/FormControl";
import InputLabel from "@mui/material/InputLabel";
import MenuItem from "@mui/material/MenuItem";
import Select from "@mui/material/Select";
import TextField from "@mui/material/TextField";
import { mount, useReported } from "../../mount.jsx";

mount(function Order() {
  const [size, setSize] = useReported("size", "s");
  const [variety, setVariety] = useReported("variety", null);
  return (
    <>
      <FormControl fullWidth margin="normal">
        <InputLabel id="size-label">Size</InputLabel>
        <Select
          labelId="size-label"
          label="Size"
          value={size}
          onChange={(event) => setSize(event.target.value)}
        >
          <MenuItem value="s">Small</MenuItem>
          <MenuItem value="m">Medium</MenuItem>
          <MenuItem value="l">Large</MenuItem>
        </Select>
      </FormControl>
      <Autocomplete
        options={["Chard", "Chicory", "Kale", "Leek"]}
        value={variety}
        onChange={(_, value) => setVariety(value)}
        renderInput={(params) => <TextField {...params} label="Variety" />}
      />
    </>
  );
});
