package ignition

import (
	"path"
	"strconv"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// Read adds the files of the existing data to the timeline, and then the commands of its units.
func (d *Document) Read(text string, at *problem.Path) {
	d.at = at
	d.text, d.hasMark = strings.CutPrefix(text, blob.BOM)
	d.config = d.resolve(d.text, at, 0)
	for _, f := range d.config.Storage.Files {
		d.readFile(f)
	}
	for _, u := range d.config.Systemd.Units {
		d.readUnit(u)
	}
	d.mounts = d.n.Timeline.MountedDirs()
	d.addRemarks()
	d.n.Timeline.StartScripts()
	d.readServices()
	d.n.Timeline.ReadIndirect(d.n.Image.UnitDir + "-generators/")
}

func (d *Document) readFile(f types.File) {
	at := d.place("files", f.Path)
	file := hostos.File{Path: f.Path, Mode: strconv.FormatInt(int64(valueOf(f.Mode)), 8)}
	if digits := strconv.Itoa(valueOf(f.Mode)); hostos.LacksItsZero(digits) {
		meant, _ := strconv.ParseInt(digits, 8, 0)
		d.n.Problems.Add(problem.Lost, at.Attr("mode"), "Ignition takes %s as a decimal number, which is mode %s. Write %d, or 0%[1]s in Butane.", digits, file.Mode, meant)
	}
	// Without a source the file keeps what the image has in it.
	if f.Contents.Source != nil {
		file.Content, _ = d.contentOf(f.Contents, at)
		w := timeline.Write{File: file, In: at}
		if file.Content == shell.Computed {
			w.URL = *f.Contents.Source
		}
		d.n.Timeline.WriteFile(w)
	}
	for _, more := range f.Append {
		file.Content, _ = d.contentOf(more, at)
		d.n.Timeline.WriteFile(timeline.Write{File: file, In: at, Appends: true})
	}
}

func (d *Document) unitPath(name string) string { return d.n.Image.UnitDir + "/" + name }

func (d *Document) readUnit(u types.Unit) {
	write := func(file string, content *string, at *problem.Path) {
		if valueOf(content) != "" {
			d.n.Timeline.WriteFile(timeline.Write{File: hostos.File{Path: d.unitPath(file), Content: *content, Mode: hostos.Public}, In: at})
		}
	}
	write(u.Name, u.Contents, d.placeOfUnit(u.Name))
	for _, dropIn := range u.Dropins {
		write(u.Name+".d/"+dropIn.Name, dropIn.Contents, d.placeOfUnit(u.Name).Attr("dropins").Key(dropIn.Name))
	}
}

// addRemarks notes what Ignition does beside writing files.
func (d *Document) addRemarks() {
	c, t := d.config, d.n.Timeline
	for _, link := range c.Storage.Links {
		t.AddRemark(d.place("links", link.Path), "a link")
	}
	for _, dir := range c.Storage.Directories {
		t.AddRemark(d.place("directories", dir.Path), "a folder")
	}
	for _, u := range c.Systemd.Units {
		if valueOf(u.Mask) {
			t.AddRemark(d.placeOfUnit(u.Name), "a masked unit")
		}
		if path.Ext(u.Name) == ".swap" && valueOf(u.Enabled) {
			t.Swap = d.placeOfUnit(u.Name)
		}
	}
	if len(c.Storage.Disks)+len(c.Storage.Filesystems)+len(c.Storage.Luks)+len(c.Storage.Raid) > 0 {
		t.AddRemark(d.at.Attr("storage"), "disks and file systems")
	}
	if len(c.Passwd.Users)+len(c.Passwd.Groups) > 0 {
		t.AddRemark(d.at.Attr("passwd"), "users and groups")
	}
	if len(c.KernelArguments.ShouldExist)+len(c.KernelArguments.ShouldNotExist) > 0 {
		t.AddRemark(d.at.Attr("kernelArguments"), "kernel arguments")
	}
}
