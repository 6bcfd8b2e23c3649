package main

import (
	"github.com/spf13/cobra"

	"github.com/nmfkit/nmfkit/internal/jupyter"
)

func kernelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kernel",
		Short: "Install or remove the Jupyter kernel for Go notebooks",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("say what to do: install or uninstall") },
	}
	cmd.AddCommand(kernelInstallCommand(), kernelUninstallCommand())
	return cmd
}

func kernelInstallCommand() *cobra.Command {
	var opts jupyter.Options
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Build gophernotes with nmfkit compiled in, and register it with Jupyter",
		Long: `Build gophernotes with nmfkit compiled in, and register it with Jupyter.

It needs Go and nmfkit's source. The kernel goes into Jupyter's data folder, or
JUPYTER_DATA_DIR, and replaces an earlier one only once it is seen to start.`,
		Example: `nmfreport kernel install
nmfreport kernel install --with gonum.org/v1/gonum/stat/distuv --with ./mypackage`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := newConsole(cmd.OutOrStdout(), cmd.ErrOrStderr(), false, false)
			opts.Progress = func(step string) { out.note(step) }
			folder, err := jupyter.Install(cmd.Context(), opts)
			if err == nil {
				out.result("Installed the kernel %q in %s", jupyter.DisplayName, folder)
				out.result("Start with: jupyter lab notebooks/")
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&opts.With, "with", nil, "also compile in `PACKAGE`: an import path, PATH@VERSION or ./FOLDER; may be repeated")
	cmd.Flags().StringVar(&opts.Source, "source", "", "nmfkit's checkout is in `DIR` (default: where this program was built, or the working folder)")
	return cmd
}

func kernelUninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the kernel",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := newConsole(cmd.OutOrStdout(), cmd.ErrOrStderr(), false, false)
			folder, found, err := jupyter.Uninstall()
			switch {
			case err != nil:
				return err
			case found:
				out.result("Removed %s", folder)
			default:
				out.result("No kernel is installed in %s", folder)
			}
			return nil
		},
	}
}
